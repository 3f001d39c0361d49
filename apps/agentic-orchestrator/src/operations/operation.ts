import type { JobContext } from '@troika-mcp/core/jobs';
import type { Lease } from '../journal/lease.ts';
import type { JournalStore } from '../journal/open-store.ts';
import type { Say } from '../progress/narration.ts';
import type { Room } from '../room/room.ts';

/** What an operation is given, by a job or by a command. */
export interface CallContext {
  readonly workspace: string | undefined;
  readonly signal: AbortSignal;
  readonly say: Say;
  readonly room?: Room | undefined;
  /** The job that makes the call, if one does. */
  readonly job?: Pick<JobContext, 'id' | 'cancelledAs'>;
  /** A worker's own folder. */
  readonly folder?: string;
  /** The lease, where a worker has taken it together with the run. */
  readonly lease?: Lease;
  store(): Promise<JournalStore>;
}

export interface Result {
  /** False makes the reply an error, and the exit status 1. */
  ok: boolean;
  /** A few words. */
  verdict: string;
  /** For a model or a script. */
  data: object;
  /** For a person. */
  text: string;
}
