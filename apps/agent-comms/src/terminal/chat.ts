import { onStopSignal } from '@troika-mcp/core/mcp';
import { ValidationError } from '../library/errors.ts';
import type { IRoomsAPI } from '../library/interface.ts';
import type { FollowRequest, Message, SendRequest } from '../library/message-types.ts';
import { LONGEST_MESSAGE } from '../library/requests.ts';

/** Shows control characters in place of obeying them, so that no message can redraw the terminal. */
const inert = (line: string): string =>
  line.replace(
    /(?!\t)[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu,
    (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export async function showRooms(api: IRoomsAPI, person: string): Promise<void> {
  const { rooms } = await api.listRooms(person);
  if (rooms.length === 0) return console.log('There are no rooms yet.');
  const online = new Map((await api.getStatus(undefined, person)).rooms.map((room) => [room.name, room.onlineUsers]));
  const width = Math.max(...rooms.map((room) => room.name.length), 'ROOM'.length);
  const row = (name: string, present: string, messages: string, about: string): void =>
    console.log(`${name.padEnd(width)}  ${present.padStart(7)}  ${messages.padStart(8)}  ${about}`.trimEnd());
  row('ROOM', 'ONLINE', 'MESSAGES', '');
  for (const { name, userCount, messageCount, inviteOnly, description = '' } of rooms) {
    const about = `${inviteOnly ? '(invite-only) ' : ''}${inert(description)}`;
    row(name, `${online.get(name) ?? 0}/${userCount}`, String(messageCount), about);
  }
}

/** Further lines are indented, so that none can pass for another message. */
function forPeople({ id, timestamp, roomName, to, agentName, replyTo, message }: Message): string {
  const time = new Date(timestamp).toLocaleString('sv');
  const head = `${time} [${id}] ${roomName ? `#${roomName}` : `@${to}`} ${agentName}${replyTo ? ` (re ${replyTo})` : ''}`;
  return `${inert(head)}: ${message.split(/\r?\n/).map(inert).join('\n    ')}`;
}

export async function watch(api: IRoomsAPI, request: FollowRequest, json: boolean): Promise<void> {
  const stop = new AbortController();
  onStopSignal(() => stop.abort());
  process.stdout.on('error', () => stop.abort());
  for await (const message of api.followMessages({ ...request, signal: stop.signal })) {
    console.log(json ? JSON.stringify(message) : forPeople(message));
  }
}

async function pipedMessage(): Promise<string> {
  let text = '';
  for await (const piece of process.stdin.setEncoding('utf8')) {
    text += piece;
    // The send checks the exact length. This only stops at input that may never end.
    if (text.length > 4 * LONGEST_MESSAGE)
      throw new ValidationError(`A message must have at most ${LONGEST_MESSAGE} characters.`);
  }
  return text.replace(/^\uFEFF/, '').trimEnd();
}

export async function send(
  api: IRoomsAPI,
  from: Omit<SendRequest, 'message'>,
  place: string,
  words: string[],
): Promise<void> {
  const message = words.join(' ') === '-' ? await pipedMessage() : words.join(' ');
  const direct = place.startsWith('@');
  if (!direct) await api.enterRoom(from.agentName, place);
  const { messageId, notInRoom } = await api.sendMessage({
    ...from,
    message,
    ...(direct ? { to: place.slice(1) } : { roomName: place }),
  });
  console.log(`Sent message ${messageId} as ${from.agentName}.`);
  if (notInRoom) console.error(`Mentioned, but not in this room: ${notInRoom.join(', ')}.`);
}
