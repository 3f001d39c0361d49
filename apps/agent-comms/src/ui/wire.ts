// What the server and the page say to each other. The page imports these types and nothing else from the server.
import type { Message, MessagePage, SendResult } from '../library/message-types.ts';
import type { Claim, RoomUser } from '../library/room-types.ts';

export type { Claim, Message, MessagePage, RoomUser, SendResult };

export type Preview = Pick<Message, 'id' | 'agentName' | 'message' | 'timestamp'>;

/** Enough about a room, or about the person's direct messages, to tell that something has happened there. */
export interface Activity {
  count: number;
  newest?: Preview;
  /** The id of the newest message that is addressed to the person. */
  mention?: string;
}

export interface RoomSummary extends Activity {
  name: string;
  description?: string;
  inviteOnly?: boolean;
  online: number;
}

export interface OpenRoom {
  name: string;
  users: RoomUser[];
  claims: Claim[];
}

export interface Overview {
  /** Differs whenever the rest does. */
  version: string;
  person: string;
  rooms: RoomSummary[];
  direct: Activity;
  /** Missing when no room was asked for, or the person cannot see it. */
  open?: OpenRoom;
}

/** Which messages to list. With none of these, the person's direct messages. */
export interface Source {
  roomName?: string;
  thread?: string;
  query?: string;
}

export interface Post {
  message: string;
  clientMessageId: string;
  roomName?: string;
  to?: string;
  replyTo?: string;
}

export interface Failure {
  error: string;
}
