import { getHeapStatistics } from 'node:v8';

const MB = 1024 * 1024;

/** Parsed, a text takes up to ten times its size. */
const withinHeap = (megabytes: number): number =>
  Math.min(megabytes, Math.floor(getHeapStatistics().heap_size_limit / MB / 16)) * MB;

export const DIFF_BYTES = withinHeap(128);
/** A short line costs far more than its bytes. */
export const DIFF_LINES = DIFF_BYTES / 32;
/** These are searched a piece at a time, outside the heap. */
export const BINARY_DIFF_BYTES = 256 * MB;
export const REPORT_BYTES = withinHeap(128);
export const OUTPUT_BYTES = withinHeap(32);
export const FINDINGS_IN_OUTPUT = 100_000;

export const inMegabytes = (bytes: number): string => `${bytes / MB} MB`;
