import MarkdownIt, { type Token } from 'markdown-it';

const markdown = new MarkdownIt({ html: true });
// Only the blocks are needed, and a definition counts as one whatever its address.
markdown.core.ruler.disable('inline');
markdown.validateLink = () => true;

/** Controls, and what is drawn as nothing: zero-width and direction marks, tag letters, variation selectors. */
const INVISIBLE = /[^\P{Cc}\n\t]|\p{Default_Ignorable_Code_Point}/gu;
/** One joiner or emoji selector after a visible character shapes that character. */
const SHAPING = /(?<=[^\p{ASCII}\p{Default_Ignorable_Code_Point}])(?:\ufe0f\u200d?|[\u200c\u200d])/uy;

const HIDDEN_HTML = [
  /<!--[\s\S]*?(?:-->|$)/,
  /<\?[\s\S]*?(?:>|$)/,
  /<![A-Za-z[][\s\S]*?(?:>|$)/,
  /<\/?[A-Za-z][\w-]*(?=[\s/])(?:"[^"]*"|'[^']*'|[^"'<>])*>/,
].map(({ source }) => source);
const IMAGE_TEXT = /!\[(?:[^[\]]|\[[^[\]]*\])*(?=\][([])/.source;
const LINK_TITLE = /\]\(\s*(?:[^\s()]|\([^\s()]*\))+\s+(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\([^()]*\))(?=\s*\))/
  .source;
const IN_HTML = new RegExp(HIDDEN_HTML.join('|'), 'g');
const IN_PROSE = new RegExp([/\\[^\w\s]/.source, '`+', ...HIDDEN_HTML, IMAGE_TEXT, LINK_TITLE].join('|'), 'g');
const STRUCTURE = /^[\s>|:*+=_-]*$/;
const DEFINITION = /^ {0,3}\[([^[\]]+)\]: *https?:\S+/;
const LINK_LABEL = /\[([^[\]]+)\](?!:)/g;

function withoutInvisible(text: string): string {
  let shapedUntil = 0;
  return text.replace(INVISIBLE, (character, at: number) => {
    SHAPING.lastIndex = at;
    if (SHAPING.test(text)) shapedUntil = SHAPING.lastIndex;
    return at < shapedUntil ? character : '';
  });
}

/** What stays of a hidden piece: a tag's name, the place of an image, and their addresses. */
function shownOf(hidden: string): string {
  if (hidden.startsWith('![')) return '![';
  if (hidden.startsWith(']')) return /^\]\(\s*\S+/.exec(hidden)?.[0] ?? '';
  const tag = /^<\/?[A-Za-z][\w-]*/.exec(hidden)?.[0];
  return tag ? `${tag}${/\s(?:href|src)="[^"\s]*"/.exec(hidden)?.[0] ?? ''}>` : '';
}

/** Reads from left to right, as a renderer does: a comment inside a code span is code, and the reverse. */
function visibleProse(text: string): string {
  let shown = '';
  let done = 0;
  IN_PROSE.lastIndex = 0;
  for (let match = IN_PROSE.exec(text); match; match = IN_PROSE.exec(text)) {
    const [piece] = match;
    if (piece.startsWith('`')) {
      const closing = new RegExp(`(?<!\`)\`{${piece.length}}(?!\`)`, 'g');
      closing.lastIndex = IN_PROSE.lastIndex;
      if (closing.test(text)) IN_PROSE.lastIndex = closing.lastIndex;
    } else if (!piece.startsWith('\\')) {
      shown += text.slice(done, match.index) + shownOf(piece);
      done = IN_PROSE.lastIndex;
    }
  }
  return shown + text.slice(done);
}

function visibleBlock({ type, markup }: Token, source: string, columns: number): string {
  if (type === 'html_block') return source.replace(IN_HTML, shownOf);
  if (type === 'inline') return visibleProse(source);
  // Of the line that opens a fence, only the language shows.
  if (type === 'fence') return source.replace(new RegExp(`(${markup}[ \\t]*\\S*)[^\\n]*`), '$1');
  if (type !== 'tr_open') return source;
  // Cells are split before code spans are read, and those past the heading's last are dropped.
  const cells = source.split(/(?<!\\)\|/);
  const kept = cells.slice(0, columns + (/^[\s>]*\|/.test(source) ? 1 : 0));
  return kept.map(visibleProse).join('|') + (kept.length < cells.length ? '|' : '');
}

/** Markdown without what its reader on GitHub does not see, so that the model reads what a maintainer approved. */
export function visibleText(text: string): string {
  const lines = text.split(/\r\n?|\n/);
  // A line that belongs to no block is mere structure, or a link definition, of which only a used address shows.
  const used = new Set(Array.from(text.matchAll(LINK_LABEL), ([, label]) => label?.toLowerCase()));
  const shown = lines.map((line) => {
    const [definition, label] = DEFINITION.exec(line) ?? [];
    return STRUCTURE.test(line) ? line : used.has(label?.toLowerCase()) ? definition : undefined;
  });
  let columns = 0;
  for (const token of markdown.parse(lines.join('\n'), {})) {
    if (token.type === 'table_open') columns = 0;
    if (token.type === 'th_open') columns++;
    if (!token.map || !['html_block', 'inline', 'fence', 'code_block', 'tr_open'].includes(token.type)) continue;
    const [from, to] = token.map;
    shown.fill(undefined, from, to);
    shown[from] = visibleBlock(token, lines.slice(from, to).join('\n'), columns || Infinity);
  }
  return withoutInvisible(shown.filter((line) => line !== undefined).join('\n'))
    .replace(/^\n+/, '')
    .trimEnd();
}

/** A title is shown as plain text, so only characters can hide in it. */
export function visibleTitle(title: string): string {
  return withoutInvisible(title).replace(/\s+/g, ' ').trim();
}
