import type { JSX } from 'preact';
import type { Message, Source } from '../../src/ui/wire.ts';
import type { Shown } from '../state/timeline.ts';
import { MessageRow } from './message.tsx';
import { day, sameDay } from './time.ts';

const ONE_BREATH_MS = 5 * 60_000;

export const counted = (count: number, one: string, many: string): string => `${count} ${count === 1 ? one : many}`;

const inOneBreath = (earlier: Message, later: Message): boolean =>
  earlier.agentName === later.agentName &&
  earlier.to === later.to &&
  Date.parse(later.timestamp) - Date.parse(earlier.timestamp) < ONE_BREATH_MS;

/** How many of the messages descend from each one that began a thread. */
function replyCounts(messages: Message[]): Map<string, number> {
  const rootOf = new Map<string, string>();
  const counts = new Map<string, number>();
  for (const { id, replyTo } of messages) {
    const root = replyTo === undefined ? id : rootOf.get(replyTo);
    if (root === undefined) continue;
    rootOf.set(id, root);
    if (root !== id) counts.set(root, (counts.get(root) ?? 0) + 1);
  }
  return counts;
}

/** The messages, with a line wherever the day changes. */
export function rows({ messages, hasNewer }: Shown, { thread, query }: Source, sought?: string): JSX.Element[] {
  const inThread = thread !== undefined;
  const byId = new Map(messages.map((message) => [message.id, message]));
  const counts = replyCounts(inThread || query !== undefined ? [] : messages);
  return messages.flatMap((message, index) => {
    const { id, replyTo, timestamp } = message;
    const previous = messages[index - 1];
    const newDay = !previous || !sameDay(previous.timestamp, timestamp);
    const standsAlone = query !== undefined || (replyTo !== undefined && !inThread);
    const count = counts.get(id);
    const row = (
      <MessageRow
        key={id}
        message={message}
        parent={replyTo === undefined ? undefined : byId.get(replyTo)}
        continues={!newDay && !standsAlone && inOneBreath(previous, message)}
        // Further replies may lie beyond the window.
        replies={count ? (hasNewer ? `${count}+ replies` : counted(count, 'reply', 'replies')) : undefined}
        inThread={inThread}
        query={query}
        sought={id === sought}
      />
    );
    const divider = newDay && (
      <p key={`day of ${id}`} class="day">
        {day(timestamp)}
      </p>
    );
    return divider ? [divider, row] : [row];
  });
}
