/** Japanese has no space before a mention, so only what could end an address's local part rules one out. */
const AFTER_LOCAL_PART = String.raw`(?<![\w\p{Script=Latin}])`;
/** Not a longer word, a domain such as `@example.com`, or a package such as `@types/node`. */
const NAME_ENDS = String.raw`(?![\w-]|\.[a-z]{2}|/\w)`;
const MENTION = new RegExp(String.raw`${AFTER_LOCAL_PART}@([\w-]{1,50})${NAME_ENDS}`, 'gu');

export const EVERYONE = 'all';

/** The names mentioned in `text`, as they are written, each once. */
export function mentionsIn(text: string): string[] {
  return text.includes('@') ? [...new Set(Array.from(text.matchAll(MENTION), (match) => String(match[1])))] : [];
}

/** `@Bob` reaches bob. */
export const mentionKey = (name: string): string => name.toLowerCase();
