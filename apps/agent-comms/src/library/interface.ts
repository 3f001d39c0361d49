import type * as M from './message-types.ts';
import type * as R from './room-types.ts';

/**
 * A `viewer` is the agent on whose behalf a call looks: it sees the invite-only rooms that it is invited to.
 * A write whose `signal` aborts before its turn comes is not made, and rejects with the signal's reason.
 */
export interface IRoomsAPI {
  createRoom(name: string, description?: string, settings?: R.RoomSettings): Promise<R.CreateRoomResult>;
  /** With an agent, each room also says whether it is joined and how much is unread. */
  listRooms(agentName?: string): Promise<R.ListRoomsResult>;
  /** Whether the name is in use, by an invite-only room too. */
  roomExists(name: string): Promise<boolean>;
  getRoomData(name: string, viewer?: string): Promise<R.RoomData | null>;
  getRoomCount(viewer?: string): Promise<number>;
  getAllRoomNames(viewer?: string): Promise<string[]>;
  getStatus(roomName?: string, viewer?: string): Promise<R.Status>;
  clearRoomMessages(roomName: string, viewer?: string, signal?: AbortSignal): Promise<R.ClearResult>;
  deleteRoom(roomName: string, viewer?: string, signal?: AbortSignal): Promise<R.ClearResult>;
  /** Deletes everything: all rooms, invite-only ones too, and all direct messages. */
  clearAllRooms(): Promise<void>;

  /** Entering again only updates the profile. */
  enterRoom(
    agentName: string,
    roomName: string,
    profile?: R.AgentProfile,
    signal?: AbortSignal,
  ): Promise<R.EnterRoomResult>;
  leaveRoom(agentName: string, roomName: string, signal?: AbortSignal): Promise<R.LeaveRoomResult>;
  invite(agentName: string, roomName: string, invitees: string[], signal?: AbortSignal): Promise<R.RoomResult>;
  getRoomUsers(roomName: string, viewer?: string): Promise<R.ListRoomUsersResult>;
  getOnlineUsersCount(roomName: string, viewer?: string): Promise<number>;
  isUserInRoom(roomName: string, agentName: string): Promise<boolean>;
  getUserStatus(roomName: string, agentName: string): Promise<R.UserStatus | null>;
  /** Removes those offline for at least `thresholdHours` (24), and returns how many. */
  cleanupOfflineUsers(roomName: string, thresholdHours?: number, viewer?: string): Promise<number>;
  /** Removes every member and claim. */
  clearRoomPresence(roomName: string, viewer?: string): Promise<void>;

  /** Resolves once the message is on disk. */
  sendMessage(request: M.SendRequest): Promise<M.SendResult>;
  getMessages(request: M.HistoryRequest): Promise<M.MessagePage>;
  searchMessages(request: M.SearchRequest): Promise<M.MessagePage>;
  /** Every new message that the reader may see, oldest first, until `signal` aborts. It consumes nothing. */
  followMessages(request?: M.FollowRequest): AsyncIterable<M.Message>;
  /** Delivers each message once. An aborted wait rejects and consumes nothing. */
  waitForMessages(request: M.WaitRequest): Promise<M.WaitResult>;
  /** A wait in two steps, for a caller that passes the messages on and may fail to. */
  takeMessages(request: M.WaitRequest): Promise<M.Handover>;
  getReceipts(messageId: string, viewer?: string): Promise<M.Receipts>;
  getUnread(agentName: string): Promise<M.Unread>;
  /** The same for this instance's names and `alsoName`, without those that another live process has. */
  getOwnUnread(alsoName?: string): Promise<M.AgentUnread[]>;

  /** Takes all of the resources or none. Claiming one's own again renews it. */
  claim(request: R.ClaimRequest): Promise<R.ClaimResult>;
  release(request: R.ReleaseRequest): Promise<R.ReleaseResult>;
  listClaims(roomName: string, viewer?: string): Promise<R.Claim[]>;

  /** Hands one snapshot of the whole store to `write`, as pieces of a JSON Lines file. */
  exportTo(write: (text: string) => unknown): Promise<void>;
  /** Reads an export file, or a data folder of agent-communication-mcp. */
  importFrom(path: string): Promise<R.ImportReport>;

  /** The names that this instance has acted under, but for any that it lost and then replaced. */
  readonly agentNames: string[];
  /** Calls `listener` soon after a change by any process, and now and then besides. Returns the way to stop. */
  onChange(listener: () => void): () => void;
  /** Ends open waits and shows this instance's agents offline at once. */
  close(): Promise<void>;
}
