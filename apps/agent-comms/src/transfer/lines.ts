import { createReadStream } from 'node:fs';

/** Little more than this is kept of a line, in characters. */
export const LONGEST_LINE = 1_000_000;

/**
 * The lines of a file that are not blank, with their numbers. Trimming also drops a byte order mark.
 * Not `readline`, which from Node 24 also ends a line at U+2028: JSON leaves that unescaped.
 */
export async function* filledLines(path: string): AsyncGenerator<[text: string, number: number]> {
  let number = 0;
  let rest = '';
  for await (const chunk of createReadStream(path, 'utf8') as AsyncIterable<string>) {
    const lines = chunk.split('\n');
    lines[0] = rest.length > LONGEST_LINE ? rest : rest + lines[0];
    rest = lines.pop() ?? '';
    for (const line of lines) {
      number++;
      if (line.trim() !== '') yield [line.trim(), number];
    }
  }
  if (rest.trim() !== '') yield [rest.trim(), number + 1];
}
