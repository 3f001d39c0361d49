import { clip } from '@troika-mcp/core/validation';

const LONGEST = 160;
const DEFAULT = /[([]default[: ][^)\]]{1,40}[)\]]/i;

/** A description short enough for a tool list: whole sentences of its first paragraph, and the default value. */
export function summaryOf(description: string): string {
  const flat = (text: string): string => text.replace(/\s+/g, ' ').trim();
  const paragraph = flat(description.split('\n\n', 1)[0] as string).replace(/ ?\[possible values: [^\]]*\]/, '');
  const sentencesEnd = paragraph.length > LONGEST ? paragraph.lastIndexOf('. ', LONGEST) + 1 : 0;
  const summary = clip(paragraph.slice(0, sentencesEnd || undefined), LONGEST);
  const fallback = DEFAULT.exec(flat(description))?.[0] ?? '';
  return summary.includes(fallback) ? summary : `${summary} ${fallback}`;
}
