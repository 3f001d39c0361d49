import type { Digest } from '../process/index.ts';
import type { Owner } from './owner.ts';
import type { Outcome } from './spec.ts';

export type JobState = 'queued' | 'running' | 'succeeded' | 'failed' | 'timed out' | 'cancelled' | 'interrupted';

export const RECORD_VERSION = 1;

/** A job as it is stored. */
export interface JobRecord extends Partial<Omit<Outcome, 'ok'>> {
  version: typeof RECORD_VERSION;
  id: string;
  tool: string;
  detail: string;
  cwd: string;
  owner: Owner;
  state: JobState;
  createdAt: number;
  startedAt?: number;
  endedAt?: number;
  digest?: Digest;
  /** Where the log file's head ends and its tail begins, if its middle was dropped. */
  tailOffset?: number | undefined;
}

/** Whole lines of a log, cleaned, and the number of the first. */
export interface LineBlock {
  firstLine: number;
  text: string;
}

/** A job of this process, or one that is only stored. */
export interface JobView {
  readonly record: JobRecord;
  /** Undefined if the output was short enough to need no file. */
  readonly logPath: string | undefined;
  /** What the job last said that it is doing. */
  readonly activity?: string | undefined;
  /** Whether its work is done elsewhere: see `SharedJobs`. */
  readonly isShared?: boolean;
  digest(): Promise<Digest> | Digest;
  blocks(): AsyncIterable<LineBlock>;
  /** Resolves when the job has ended. It may stop watching once `signal` aborts. */
  whenEnded(signal: AbortSignal): Promise<void>;
  /** Resolves to the first line, past or future, that contains `text`. It stops watching once `signal` aborts. */
  whenPrinted(text: string, signal: AbortSignal): Promise<string>;
}

export const hasEnded = ({ state }: JobRecord): boolean => state !== 'queued' && state !== 'running';
