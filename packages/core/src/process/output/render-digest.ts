import { clip } from '../../validation/index.ts';
import { BINARY_MARK } from './clean-lines.ts';
import type { Digest } from './digest.ts';

const HEAD_SHARE = 0.2;
const ERROR_SHARE = 0.45;
/** The most that the notice of one gap takes. */
const GAP_COST = 48;
const WIDEST_LINE = 1000;
/** Binary data holds newlines by chance, and with them scraps that pass for text. */
const BINARY_RUN = /^\[binary data\](?:(?:\n(?=.{0,12}$|.{0,40}\ufffd).*){0,8}?\n\[binary data\])+$/gm;

export interface Rendered {
  text: string;
  /** Whether `text` is all of the output. */
  isWhole: boolean;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} bytes`;
  const [unit, size] = bytes < 1e6 ? ['kB', 1e3] : bytes < 1e9 ? ['MB', 1e6] : ['GB', 1e9];
  return `${(bytes / size).toFixed(1)} ${unit}`;
}

function shorten(line: string, width: number): string {
  if (line.length <= width) return line;
  const ending = line.slice(-Math.floor(width / 3)).replace(/^[\udc00-\udfff]/, '');
  return clip(line, width - ending.length) + ending;
}

function lineAt({ head, tail, lineCount }: Digest, number: number): string | undefined {
  return head[number - 1] ?? tail[number - 1 - (lineCount - tail.length)];
}

/** The lines to show, by number. The ends of the output are taken first, then errors, then more of the tail. */
function chooseLines(digest: Digest, budget: number, headShare: number, errorShare: number): Map<number, string> {
  const chosen = new Map<number, string>();
  const width = Math.max(20, Math.min(WIDEST_LINE, Math.floor(budget * HEAD_SHARE) - 1));
  let spent = GAP_COST;
  const take = (number: number, line: string | undefined, ceiling: number): boolean => {
    if (chosen.has(number)) return true;
    if (line === undefined) return false;
    const shown = shorten(line, width);
    if (spent + shown.length + 1 > ceiling) return false;
    chosen.set(number, shown);
    spent += shown.length + 1;
    return true;
  };
  const takeRun = (from: number, step: number, ceiling: number): void => {
    for (let number = from; take(number, lineAt(digest, number), ceiling); ) number += step;
  };

  takeRun(1, 1, spent + budget * headShare);
  takeRun(digest.lineCount, -1, spent + budget * (1 - headShare - errorShare) - GAP_COST);
  for (const { firstLine, lines, errorIndex } of errorShare > 0 ? digest.errors : []) {
    const errorLine = firstLine + errorIndex;
    const isNew = !chosen.has(errorLine);
    if (isNew && !take(errorLine, lines[errorIndex], budget - GAP_COST)) break;
    if (isNew) spent += GAP_COST;
    for (let index = errorIndex + 1; take(firstLine + index, lines[index], budget) && index < lines.length; ) index++;
    for (let index = errorIndex - 1; index >= 0 && take(firstLine + index, lines[index], budget); ) index--;
  }
  takeRun(digest.lineCount, -1, budget);
  return chosen;
}

function withGaps(chosen: Map<number, string>, lineCount: number): string {
  const parts: string[] = [];
  let next = 1;
  for (const number of [...[...chosen.keys()].sort((a, b) => a - b), lineCount + 1]) {
    if (number === next + 1) parts.push(`[line ${next} left out]`);
    else if (number > next) parts.push(`[lines ${next} to ${number - 1} left out]`);
    if (number <= lineCount) parts.push(chosen.get(number) as string);
    next = number + 1;
  }
  return parts.join('\n');
}

function render(digest: Digest, budget: number, headShare: number, errorShare: number): Rendered {
  const whole = digest.head.join('\n');
  const fits = digest.tail.length === 0 && whole.length <= budget;
  const text = fits ? whole : withGaps(chooseLines(digest, budget, headShare, errorShare), digest.lineCount);
  if (!text.includes(BINARY_MARK)) return { text, isWhole: fits };
  return { text: text.replace(BINARY_RUN, BINARY_MARK), isWhole: false };
}

/** The output in at most `budget` characters: whole if it fits, else its head, its errors and its tail. */
export function renderDigest(digest: Digest, budget: number): Rendered {
  return render(digest, budget, HEAD_SHARE, ERROR_SHARE);
}

/** Only the last lines that fit in `budget`. */
export function renderTail(digest: Digest, budget: number): string {
  return render(digest, budget, 0, 0).text;
}
