import { open } from 'node:fs/promises';

/** The lines of a file that are not blank, with their numbers. Trimming also drops a byte order mark. */
export async function* filledLines(path: string): AsyncGenerator<[text: string, number: number]> {
  const file = await open(path);
  let number = 0;
  try {
    for await (const line of file.readLines()) {
      number++;
      if (line.trim() !== '') yield [line.trim(), number];
    }
  } finally {
    await file.close();
  }
}
