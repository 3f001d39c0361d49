import { history, search, send, wait } from '../library/requests.ts';
import { name } from '../library/values.ts';
import { commsTool, LIST_CHARS, offset, READS, WRITES } from './tool.ts';

/** Some clients keep a call open only while it reports progress. */
const PROGRESS_MS = 15_000;

const roomName = name.optional();
const before = history.shape.before.describe('Message id: older ones only. If hasMore, pass the last id');

export const sendMessage = commsTool({
  suffix: 'send_message',
  description: 'Send a message to a room, or to one agent. @name and @all mention members.',
  input: {
    roomName,
    message: send.shape.message.describe('At most 10000 characters'),
    to: send.shape.to.describe('Agent name: send privately, not to a room'),
    replyTo: send.shape.replyTo.describe('Message id: answer it in a thread'),
    clientMessageId: send.shape.clientMessageId.describe('Any unique text; makes a retry harmless'),
    metadata: send.shape.metadata,
  },
  annotations: WRITES,
  run: (args, { api, agent, signal }) => api.sendMessage({ ...args, agentName: agent(), signal }),
});

export const getMessages = commsTool({
  suffix: 'get_messages',
  description: 'Read history, newest first; it consumes nothing. Without roomName: your direct messages.',
  input: {
    roomName,
    limit: history.shape.limit,
    offset,
    before,
    after: history.shape.after.describe('Message id: the page that follows it'),
    thread: history.shape.thread.describe('Message id: read its thread'),
    mentionsOnly: history.shape.mentionsOnly,
  },
  annotations: READS,
  run: (args, { api, viewer }) => api.getMessages({ ...args, agentName: viewer, maxChars: LIST_CHARS }),
});

export const searchMessages = commsTool({
  suffix: 'search_messages',
  description: 'Find messages that contain a text (literal, any case), newest first.',
  input: { query: search.shape.query, roomName, limit: search.shape.limit, before },
  annotations: READS,
  run: (args, { api, viewer }) => api.searchMessages({ ...args, agentName: viewer, maxChars: LIST_CHARS }),
});

export const waitForMessages = commsTool({
  suffix: 'wait_for_messages',
  description:
    'Get your unread room and direct messages, oldest first, each once; blocks until there is one. Call again while hasMore.',
  input: {
    roomName: roomName.describe('Default: all your rooms'),
    timeout: wait.shape.timeout.describe('Seconds; 0 waits until cancelled'),
    mentionsOnly: wait.shape.mentionsOnly.describe('Leave the rest for a later wait'),
    includeEvents: wait.shape.includeEvents.describe('Also wake on enter and leave'),
  },
  annotations: WRITES,
  async run(args, { api, agent, call, signal }) {
    const request = { ...args, agentName: agent(), maxChars: LIST_CHARS, signal, maxWaitMs: call.maxWaitMs };
    const progress = setInterval(() => call.progress('Waiting for messages'), PROGRESS_MS);
    const { result, acknowledge, giveBack } = await api.takeMessages(request).finally(() => clearInterval(progress));
    call.onDelivered(acknowledge);
    call.onLost(giveBack);
    return result;
  },
});
