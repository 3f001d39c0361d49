import { clip } from '@troika-mcp/core/validation';
import { mask } from './mask.ts';

const LINE_LIMIT = 1000;
const ZERO_WIDTH_SPACE = '\u200b';

const MENTION = /(?<![A-Za-z\d])@(?=[A-Za-z\d])/g;
const CLOSING_WORD = /(?<![a-z])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[\s:*_~`]*/.source;
const ISSUE_REFERENCE = /(?:[\w.-]{1,100}\/[\w.-]{1,100})?#\d|gh-\d|https?:\/\/\S{1,250}\/(?:issues|pull)\/\d/.source;
const CLOSING = new RegExp(`${CLOSING_WORD}(?=${ISSUE_REFERENCE})`, 'gi');
const SKIP_CI = /\[(skip ci|ci skip|no ci|skip actions|actions skip)\]/gi;

/** One line of a title or commit, which holds no secret, notifies nobody, closes no issue and skips no CI. */
export function inertLine(text: string, limit: number = LINE_LIMIT): string {
  const line = clip(
    mask(text)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim(),
    limit,
  );
  return clip(
    line.replace(MENTION, `@${ZERO_WIDTH_SPACE}`).replace(CLOSING, '$&issue ').replace(SKIP_CI, '($1)'),
    limit,
  );
}

/** The same for Markdown, where all but its code spans stays text: no HTML, images, links or headings. */
export function inertMarkdown(text: string, limit: number = LINE_LIMIT): string {
  return inertLine(text, limit)
    .replace(/(?<!`)`[^`]+`(?!`)|[\\`<>[\]&|*_~$]/g, (piece) => (piece.length > 1 ? piece : `\\${piece}`))
    .replace(/^(?:#(?!\d)|[-+=])/, '\\$&');
}

/** A file or branch name as a code span. */
export function codeSpan(name: string): string {
  return `\`${inertLine(name).replaceAll('`', "'")}\``;
}

export const bullets = (lines: readonly string[]): string => lines.map((line) => `- ${line}`).join('\n');

/** Joins the parts that are there with blank lines. */
export const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n\n');
