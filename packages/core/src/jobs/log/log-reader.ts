import { createReadStream, existsSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { countLines, LineCleaner } from '../../process/index.ts';
import { literalPattern } from '../../validation/index.ts';
import type { JobRecord, LineBlock } from '../record.ts';
import { CUT_NOTICE } from './log-writer.ts';

export type Bytes = AsyncIterable<Buffer> | Iterable<Buffer>;

/** The end of a log whose middle is gone, and how many lines the whole output had. */
export interface CutTail {
  bytes: Buffer;
  lineCount: number;
}

export function fileBytes(path: string, from = 0, to = Number.POSITIVE_INFINITY): Bytes {
  return to > from && existsSync(path) ? createReadStream(path, { start: from, end: to - 1 }) : [];
}

/** A log as the lines that its digest counted. After a cut the numbers jump. */
export async function* blocksOf(head: Bytes, cutTail?: () => Promise<CutTail> | CutTail): AsyncGenerator<LineBlock> {
  const cleaner = new LineCleaner();
  let firstLine = 1;
  for await (const chunk of head) {
    const text = cleaner.push(chunk);
    if (text) yield { firstLine, text };
    firstLine += countLines(text);
  }
  const last = cleaner.end();
  if (last) yield { firstLine, text: last };
  if (!cutTail) return;
  const { bytes, lineCount } = await cutTail();
  const text = cleaner.push(bytes) + cleaner.end();
  yield { firstLine: Math.max(firstLine + countLines(last), lineCount - countLines(text) + 1), text };
}

export function storedBlocks(path: string, { tailOffset, digest }: JobRecord): AsyncGenerator<LineBlock> {
  if (tailOffset === undefined) return blocksOf(fileBytes(path));
  return blocksOf(fileBytes(path, 0, tailOffset - CUT_NOTICE.length), async () => ({
    bytes: await buffer(fileBytes(path, tailOffset) as AsyncIterable<Buffer>),
    lineCount: digest?.lineCount ?? 0,
  }));
}

/** The first line that has `text` in any case: a caller cannot know if a server says "listening" or "Listening". */
export function lineContaining(block: string, text: string): string | undefined {
  const at = block.search(literalPattern(text));
  return at === -1 ? undefined : block.slice(block.lastIndexOf('\n', at) + 1, block.indexOf('\n', at));
}

export async function findLine(blocks: AsyncIterable<LineBlock>, text: string): Promise<string | undefined> {
  for await (const block of blocks) {
    const line = lineContaining(block.text, text);
    if (line !== undefined) return line;
  }
  return undefined;
}
