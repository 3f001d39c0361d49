export interface Message {
  id: string;
  agentName: string;
  /** A message has either a room or, if it is direct, a recipient. */
  roomName?: string;
  to?: string;
  message: string;
  timestamp: string;
  mentions: string[];
  replyTo?: string;
  metadata?: Record<string, unknown>;
}

export interface SendRequest {
  agentName: string;
  message: string;
  roomName?: string;
  /** Makes it a direct message, which belongs to no room. */
  to?: string;
  /** Without `roomName` and `to`, the reply goes where that message came from. */
  replyTo?: string;
  /** A second send with the same one stores nothing, and returns the first one's result. */
  clientMessageId?: string;
  metadata?: Record<string, unknown>;
  signal?: AbortSignal;
}

export interface SendResult {
  success: boolean;
  messageId: string;
  timestamp: string;
  roomName?: string;
  to?: string;
  mentions: string[];
  duplicate?: boolean;
  /** Mentioned names that no member has. They will not get the message by entering later. */
  notInRoom?: string[];
  warning?: string;
}

export interface PageRequest {
  /** The reader. Without one, only open rooms can be read. */
  agentName?: string;
  roomName?: string;
  /** 20, at most 1,000. */
  limit?: number;
  /** Only messages older than this id. */
  before?: string;
  /** Ends the page before its messages exceed this much JSON. The first message always comes whole. */
  maxChars?: number;
}

/** Without `roomName` or `thread`, the reader's direct messages, sent and received. */
export interface HistoryRequest extends PageRequest {
  offset?: number;
  /** The page that follows this id; `hasMore` then means newer ones. */
  after?: string;
  mentionsOnly?: boolean;
  /** The id of any message in a thread. */
  thread?: string;
}

export interface SearchRequest extends PageRequest {
  query: string;
}

export interface MessagePage {
  roomName?: string;
  /** Newest first. */
  messages: Message[];
  count: number;
  hasMore: boolean;
}

export interface FollowRequest {
  agentName?: string;
  roomName?: string;
  /** How many earlier messages to begin with: 0, at most 1,000. */
  last?: number;
  signal?: AbortSignal;
}

export interface WaitRequest {
  agentName: string;
  /** Without it, all of the agent's rooms. Direct messages reach every wait. */
  roomName?: string;
  /** Seconds: 30, at most 300; 0 waits until `signal` aborts. */
  timeout?: number;
  mentionsOnly?: boolean;
  includeEvents?: boolean;
  maxChars?: number;
  /** Shortens any timeout, 0 included. */
  maxWaitMs?: number;
  signal?: AbortSignal;
}

export interface RoomEvent {
  type: 'enter' | 'leave';
  agentName: string;
  roomName: string;
  timestamp: string;
}

export interface WaitResult {
  /** Oldest first. */
  messages: Message[];
  hasNewMessages: boolean;
  timedOut: boolean;
  hasMore: boolean;
  events?: RoomEvent[];
  /** Set when every other online member is waiting too. */
  waitingAgents?: string[];
  warning?: string;
}

/** A wait's result that does not count as delivered yet. The agent's next wait queues until one method is called. */
export interface Handover {
  result: WaitResult;
  acknowledge(): Promise<void>;
  /** Leaves the messages for a later wait, even after `acknowledge`. */
  giveBack(): Promise<void>;
}

export interface Receipts {
  messageId: string;
  receivedBy: string[];
  pendingFor: string[];
}

/** What is addressed to an agent and has not been delivered. */
export interface Unread {
  mentions: number;
  direct: number;
  /** Grows with each new one, so a caller can tell whether it has reported these already. */
  newest: number;
}

export interface AgentUnread extends Unread {
  agentName: string;
}
