import type { Issue } from './review-output.ts';

/** `file:line`; only the file where there is no line, as in a binary; empty where there is no file. */
export const placeOf = ({ file, line }: Pick<Issue, 'file' | 'line'>): string =>
  file && line ? `${file}:${line}` : file;
