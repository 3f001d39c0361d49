/** Clients cut or hide longer replies. */
export const REPLY_LIMIT = 8000;

/** The longest protocol line that a server reads, in bytes. */
export const MESSAGE_LIMIT = 16 * 1024 * 1024;

/** `text` within `limit` characters, ending in an ellipsis if it was cut. Never splits a surrogate pair. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, Math.max(0, limit - 1)).replace(/[\ud800-\udbff]$/, '')}…`;
}
