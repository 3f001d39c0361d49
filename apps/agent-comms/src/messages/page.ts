import type { MessagePage } from '../library/message-types.ts';
import type * as Request from '../library/requests.ts';
import type { MessageQuery } from '../storage/search-index.ts';
import { toMessage } from './message.ts';

/** No message takes less JSON than this. */
const SMALLEST_MESSAGE = 90;

/** The leading items whose JSON fits in `maxChars`. The first is always taken, since no item is ever cut. */
export function fitting<Item>(items: Item[], maxChars: number = Infinity): Item[] {
  if (maxChars === Infinity) return items;
  let used = 0;
  const overflow = items.findIndex((item) => {
    used += JSON.stringify(item).length + 1;
    return used > maxChars;
  });
  return overflow === -1 ? items : items.slice(0, Math.max(1, overflow));
}

/** How many rows are worth reading for one page. */
export const pageSize = (limit: number, maxChars: number = Infinity): number =>
  Math.min(limit, Math.ceil(maxChars / SMALLEST_MESSAGE));

export async function readPage(query: MessageQuery, { roomName, limit, maxChars }: Request.Page): Promise<MessagePage> {
  const size = pageSize(limit, maxChars);
  const rows = await query.limit(size + 1).execute();
  const messages = fitting(rows.slice(0, size).map(toMessage), maxChars);
  return { ...(roomName && { roomName }), messages, count: messages.length, hasMore: messages.length < rows.length };
}
