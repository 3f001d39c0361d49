export interface AgentProfile {
  role?: string;
  description?: string;
  capabilities?: string[];
  // biome-ignore lint/suspicious/noExplicitAny: callers read back their own values without a cast
  metadata?: Record<string, any>;
}

export interface RoomSettings {
  /** The creator, who is invited. An invite-only room needs one. */
  agentName?: string;
  inviteOnly?: boolean;
  maxMembers?: number;
  signal?: AbortSignal;
}

export interface RoomResult {
  success: boolean;
  roomName: string;
  message: string;
}
export type CreateRoomResult = RoomResult;
export type EnterRoomResult = RoomResult;
export type LeaveRoomResult = RoomResult;

export interface ClearResult {
  success: boolean;
  roomName: string;
  clearedCount: number;
}

export interface RoomData {
  description?: string;
  createdAt: string;
  messageCount: number;
  /** Members who have not left, online or not. */
  userCount: number;
  inviteOnly?: boolean;
  maxMembers?: number;
}

export interface RoomListItem extends Omit<RoomData, 'createdAt'> {
  name: string;
  isJoined?: boolean;
  unreadCount?: number;
}

export interface ListRoomsResult {
  rooms: RoomListItem[];
  unreadDirect?: number;
}

export type UserStatus = 'online' | 'offline';

export interface RoomUser {
  name: string;
  status: UserStatus;
  messageCount: number;
  profile?: AgentProfile;
  /** Blocked in a wait. */
  waiting?: boolean;
  /** Has left the room, as opposed to being away. */
  left?: boolean;
}

export interface ListRoomUsersResult {
  roomName: string;
  users: RoomUser[];
  onlineCount: number;
}

export interface Status {
  /** `storageSize` is the bytes of message text and metadata. */
  rooms: { name: string; onlineUsers: number; totalMessages: number; storageSize: number }[];
  totalRooms: number;
  /** An agent in several rooms counts once. */
  totalOnlineUsers: number;
  totalMessages: number;
}

export interface ClaimRequest {
  agentName: string;
  roomName: string;
  /** File paths, folders or task names. */
  resources: string[];
  /** Seconds until the claims expire: 900, at most 86,400. */
  ttl?: number;
  note?: string;
  signal?: AbortSignal;
}

export interface ClaimResult {
  success: boolean;
  roomName: string;
  resources: string[];
  expiresAt: string;
}

export interface ReleaseRequest {
  agentName: string;
  roomName: string;
  /** A folder takes the claims inside it along. Without this, all of the agent's claims in the room. */
  resources?: string[];
  signal?: AbortSignal;
}

export interface ReleaseResult {
  success: boolean;
  roomName: string;
  releasedCount: number;
  notHeld?: string[];
}

export interface Claim {
  resource: string;
  agentName: string;
  expiresAt: string;
  note?: string;
}

export interface ImportReport {
  rooms: number;
  messages: number;
  /** Each damaged file or skipped room, with the cause. */
  problems: string[];
}
