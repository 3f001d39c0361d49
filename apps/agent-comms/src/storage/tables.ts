import type { Dialect } from '@troika-mcp/store';
import type { Kysely } from 'kysely';

// Times are milliseconds since 1970, by the database's clock. A `seq` is a number from the store's one counter.

export interface RoomRow {
  name: string;
  /**
   * An agent's direct messages are kept in an inbox: a room that nobody else is in, and no listing shows.
   * A room that is `importing` has no members or invitations yet, so nobody sees it either.
   */
  kind: 'open' | 'private' | 'inbox' | 'importing';
  description: string | null;
  max_members: number | null;
  created_at: number;
  message_count: number;
  bytes: number;
}

export interface AgentRow {
  name: string;
  /** The process that holds the name, until it closes. */
  session: string | null;
  seen_at: number;
  /** JSON: what the agent is blocked waiting for. */
  waiting: string | null;
}

/** How far a member's waits have come. `delivery/progress.ts` has the rules. */
export interface Progress {
  /** Nothing up to here is ever delivered: the member's entry, or the room's last clearing. */
  start_seq: number;
  read_seq: number;
  /** Mentions up to here were delivered ahead of the rest. */
  mention_seq: number;
  event_seq: number;
  /** JSON: messages behind those marks whose reply was lost. */
  returned: string;
  /** The room's messages that are not unread, so that counting unread ones is a subtraction. */
  settled: number;
}

export interface MemberRow extends Progress {
  room: string;
  agent: string;
  profile: string | null;
  joined_at: number;
  left_at: number | null;
  sent: number;
}

export interface MessageRow {
  seq: number;
  room: string;
  sender: string;
  recipient: string | null;
  body: string;
  metadata: string | null;
  sent_at: number;
  /** The id of the message that this answers, and the seq of the first in its thread. */
  reply_to: string | null;
  thread: number | null;
  client_id: string | null;
  /** The id that an imported message came with. Any other message's id is its seq. */
  former_id: string | null;
}

export interface EventRow {
  seq: number;
  room: string;
  agent: string;
  kind: 'enter' | 'leave';
  at: number;
}

export interface ClaimRow {
  room: string;
  /** The resource as it is compared. */
  key: string;
  resource: string;
  agent: string;
  note: string | null;
  expires_at: number;
}

export interface Tables {
  /** The hidden seqs are those of an import that has not finished. */
  counter: { seq: number; hidden_after: number; hidden_up_to: number };
  rooms: RoomRow;
  agents: AgentRow;
  members: MemberRow;
  invitations: { room: string; agent: string };
  messages: MessageRow;
  /** `agent` is in lower case. `@all` gives one row for each member at the time. */
  mentions: { room: string; agent: string; seq: number };
  events: EventRow;
  claims: ClaimRow;
  imports: { source: string };
}

export type Db = Kysely<Tables>;

/** An open transaction. */
export interface Tx {
  db: Db;
  now: number;
  dialect: Dialect;
}

export type Job<Result> = (tx: Tx) => Promise<Result>;

export const inboxOf = (agent: string): string => `@${agent}`;

export const isoTime = (time: number): string => new Date(time).toISOString();
