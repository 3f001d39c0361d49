import { workspaceAt } from '@troika-mcp/core/validation';
import { claim, listClaims, release } from '../claims/claims.ts';
import { receiptsFor } from '../delivery/receipts.ts';
import { unreadFor } from '../delivery/unread.ts';
import { followMessages } from '../messages/follow.ts';
import { readHistory, searchMessages } from '../messages/history.ts';
import { sendMessage } from '../messages/send.ts';
import { roomExists, visibleRoomNames } from '../rooms/access.ts';
import { clearRoom, deleteRoom } from '../rooms/clearing.ts';
import { createRoom } from '../rooms/creation.ts';
import { listRooms, roomData, status } from '../rooms/listing.ts';
import { invite, leaveRoom } from '../rooms/membership.ts';
import { findUser, listUsers, removeAllUsers, removeOfflineUsers } from '../rooms/users.ts';
import { Database } from '../storage/database.ts';
import { clearStore } from '../transfer/marks.ts';
import { Connection } from './connection.ts';
import type { IRoomsAPI } from './interface.ts';
import type * as M from './message-types.ts';
import * as requests from './requests.ts';
import type * as R from './room-types.ts';
import { check } from './values.ts';

export interface RoomsOptions {
  /** A PostgreSQL database to use in place of the folder. */
  databaseUrl?: string;
  /** The project's folder. Absolute paths inside it are claimed as relative ones. */
  workspace?: string;
  /** Shortens the 30 seconds for which a call waits for a store that is locked or away. */
  maxWaitMs?: number;
}

export class RoomsAPI implements IRoomsAPI {
  readonly #via: Connection;
  readonly #workspace: string | undefined;

  /** With no arguments, the store that the MCP server uses. Nothing is opened before the first call. */
  constructor(dataDir?: string, options: RoomsOptions = {}) {
    this.#via = new Connection(new Database(dataDir, options.databaseUrl, options.maxWaitMs));
    this.#workspace = options.workspace && workspaceAt(options.workspace);
  }

  createRoom(name: string, description?: string, settings?: R.RoomSettings): Promise<R.CreateRoomResult> {
    return this.#via.change(requests.creation, { ...settings, roomName: name, description }, createRoom);
  }
  listRooms(agentName?: string): Promise<R.ListRoomsResult> {
    return this.#via.read(requests.anyRoom, { agentName }, listRooms);
  }
  roomExists(name: string): Promise<boolean> {
    return this.#via.read(requests.room, { roomName: name }, ({ db }) => roomExists(db, name));
  }
  getRoomData(name: string, viewer?: string): Promise<R.RoomData | null> {
    return this.#via.read(requests.room, { roomName: name, agentName: viewer }, roomData);
  }
  async getRoomCount(viewer?: string): Promise<number> {
    return (await this.getAllRoomNames(viewer)).length;
  }
  getAllRoomNames(viewer?: string): Promise<string[]> {
    return this.#via.read(requests.anyRoom, { agentName: viewer }, ({ db }) => visibleRoomNames(db, viewer));
  }
  getStatus(roomName?: string, viewer?: string): Promise<R.Status> {
    return this.#via.read(requests.anyRoom, { roomName, agentName: viewer }, status);
  }
  clearRoomMessages(roomName: string, viewer?: string, signal?: AbortSignal): Promise<R.ClearResult> {
    return this.#via.changeInSteps(requests.clearing, { roomName, agentName: viewer, signal }, clearRoom);
  }
  deleteRoom(roomName: string, viewer?: string, signal?: AbortSignal): Promise<R.ClearResult> {
    return this.#via.changeInSteps(requests.clearing, { roomName, agentName: viewer, signal }, deleteRoom);
  }
  clearAllRooms(): Promise<void> {
    return clearStore(this.#via.database.inSteps());
  }

  enterRoom(
    agentName: string,
    roomName: string,
    profile?: R.AgentProfile,
    signal?: AbortSignal,
  ): Promise<R.EnterRoomResult> {
    return this.#via.enter({ agentName, roomName, profile, signal });
  }
  leaveRoom(agentName: string, roomName: string, signal?: AbortSignal): Promise<R.LeaveRoomResult> {
    return this.#via.act(requests.departure, { agentName, roomName, signal }, leaveRoom);
  }
  invite(agentName: string, roomName: string, invitees: string[], signal?: AbortSignal): Promise<R.RoomResult> {
    return this.#via.change(requests.invitation, { agentName, roomName, invitees, signal }, invite);
  }
  getRoomUsers(roomName: string, viewer?: string): Promise<R.ListRoomUsersResult> {
    return this.#via.read(requests.room, { roomName, agentName: viewer }, listUsers);
  }
  async getOnlineUsersCount(roomName: string, viewer?: string): Promise<number> {
    return (await this.getRoomUsers(roomName, viewer)).onlineCount;
  }
  async isUserInRoom(roomName: string, agentName: string): Promise<boolean> {
    const user = await this.#via.read(requests.member, { roomName, agentName }, findUser);
    return user !== undefined && !user.left;
  }
  async getUserStatus(roomName: string, agentName: string): Promise<R.UserStatus | null> {
    return (await this.#via.read(requests.member, { roomName, agentName }, findUser))?.status ?? null;
  }
  cleanupOfflineUsers(roomName: string, thresholdHours?: number, viewer?: string): Promise<number> {
    return this.#via.change(requests.cleanup, { roomName, thresholdHours, agentName: viewer }, removeOfflineUsers);
  }
  clearRoomPresence(roomName: string, viewer?: string): Promise<void> {
    return this.#via.change(requests.room, { roomName, agentName: viewer }, removeAllUsers);
  }

  sendMessage(request: M.SendRequest): Promise<M.SendResult> {
    return this.#via.act(requests.send, request, sendMessage);
  }
  getMessages(request: M.HistoryRequest): Promise<M.MessagePage> {
    return this.#via.read(requests.history, request, readHistory);
  }
  searchMessages(request: M.SearchRequest): Promise<M.MessagePage> {
    return this.#via.read(requests.search, request, searchMessages);
  }
  followMessages(request: M.FollowRequest = {}): AsyncIterable<M.Message> {
    return followMessages(this.#via.database, check(requests.follow, request), this.#via.closing);
  }
  async waitForMessages(request: M.WaitRequest): Promise<M.WaitResult> {
    const { result, acknowledge } = await this.takeMessages(request);
    // The caller has the messages whatever happens, and a mark that cannot be saved now is saved later.
    await acknowledge().catch(() => {});
    return result;
  }
  takeMessages(request: M.WaitRequest): Promise<M.Handover> {
    return this.#via.wait(request);
  }
  getReceipts(messageId: string, viewer?: string): Promise<M.Receipts> {
    return this.#via.read(requests.receipts, { messageId, agentName: viewer }, receiptsFor);
  }
  async getUnread(agentName: string): Promise<M.Unread> {
    check(requests.member.shape.agentName, agentName, 'agentName');
    return this.#via.database.read((tx) => unreadFor(tx, agentName));
  }
  getOwnUnread(alsoName?: string): Promise<M.AgentUnread[]> {
    return this.#via.ownUnread(alsoName);
  }

  claim(request: R.ClaimRequest): Promise<R.ClaimResult> {
    return this.#via.act(requests.claim, request, (tx, checked) => claim(tx, checked, this.#workspace));
  }
  release(request: R.ReleaseRequest): Promise<R.ReleaseResult> {
    return this.#via.act(requests.release, request, (tx, checked) => release(tx, checked, this.#workspace));
  }
  listClaims(roomName: string, viewer?: string): Promise<R.Claim[]> {
    return this.#via.read(requests.room, { roomName, agentName: viewer }, listClaims);
  }

  async exportTo(write: (text: string) => unknown): Promise<void> {
    return (await import('../transfer/export.ts')).exportStore(this.#via.database, write);
  }
  async importFrom(path: string): Promise<R.ImportReport> {
    return (await import('../transfer/import.ts')).importPath(this.#via.database, path);
  }

  get agentNames(): string[] {
    return this.#via.session.names;
  }
  onChange(listener: () => void): () => void {
    return this.#via.database.onChange(listener);
  }
  close(): Promise<void> {
    return this.#via.close();
  }
}
