import type { Digest } from '../process/index.ts';
import { clip, formatError, messageOf, REPLY_LIMIT, TroikaError } from '../validation/index.ts';
import { JobOutput } from './log/job-output.ts';
import { storedBlocks } from './log/log-reader.ts';
import type { Owner } from './owner.ts';
import { hasEnded, type JobRecord, type JobState, type JobView, type LineBlock, RECORD_VERSION } from './record.ts';
import type { JobContext, JobSpec, Outcome } from './spec.ts';
import { type JobFolder, newJobId } from './storage/job-folder.ts';

const DETAIL_LIMIT = 120;

export interface Stop {
  state: Extract<JobState, 'timed out' | 'cancelled' | 'interrupted'>;
  verdict: string;
}

/** A job of this process. It lives in memory alone until `keep` gives it a place on disk. */
export class Job implements JobView {
  readonly record: JobRecord;
  activity: string | undefined;
  onActivity: ((message: string) => void) | undefined;
  readonly #spec: JobSpec;
  readonly #folder: JobFolder;
  readonly #output = new JobOutput();
  readonly #controller = new AbortController();
  readonly #endWaiters = new Set<() => void>();
  #stop: Stop | undefined;
  #saveFailure: string | undefined;

  constructor(spec: JobSpec, folder: JobFolder, owner: Owner) {
    this.#spec = spec;
    this.#folder = folder;
    const { tool, cwd } = spec;
    const detail = clip(spec.detail, DETAIL_LIMIT).replace(/\p{Cc}/gu, ' ');
    const id = newJobId();
    this.record = { version: RECORD_VERSION, id, tool, detail, cwd, owner, state: 'queued', createdAt: Date.now() };
  }

  get logPath(): string | undefined {
    return this.#output.path;
  }

  get isShared(): boolean {
    return this.#spec.isShared === true;
  }

  get isOpenEnded(): boolean {
    return this.#spec.isOpenEnded === true;
  }

  get isKept(): boolean {
    return this.logPath !== undefined;
  }

  digest(): Digest {
    return this.record.digest ?? this.#output.digest;
  }

  blocks(): AsyncIterable<LineBlock> {
    const isOnDisk = hasEnded(this.record) && this.logPath !== undefined && this.#output.logFailure === undefined;
    return isOnDisk ? storedBlocks(this.logPath, this.record) : this.#output.blocks();
  }

  whenEnded(signal?: AbortSignal): Promise<void> {
    if (hasEnded(this.record)) return Promise.resolve();
    return new Promise((resolve) => {
      this.#endWaiters.add(resolve);
      signal?.addEventListener('abort', () => this.#endWaiters.delete(resolve));
    });
  }

  whenPrinted(text: string, signal: AbortSignal): Promise<string> {
    return this.#output.watchFor(text, this.blocks(), signal);
  }

  /** From here on the job can be read by id, also after a restart. */
  keep(): void {
    if (this.isKept) return;
    this.#save(true);
    this.#output.keepAt(this.#folder.logPath(this.record.id));
    if (hasEnded(this.record)) this.#output.end();
  }

  /** The first reason given is the one reported. */
  stop(stop: Stop): void {
    if (hasEnded(this.record)) return;
    this.#stop ??= stop;
    if (this.record.state === 'queued') this.#end({ ok: false, verdict: stop.verdict });
    else this.#controller.abort(new TroikaError('CANCELLED', `The job was stopped: ${stop.verdict}.`));
  }

  async run(wasQueued: boolean): Promise<void> {
    const { timeoutSeconds } = this.#spec;
    Object.assign(this.record, { state: 'running', startedAt: Date.now() });
    this.#save();
    const timeOut = (): void => this.stop({ state: 'timed out', verdict: `timed out (limit ${timeoutSeconds} s)` });
    let timer: NodeJS.Timeout | undefined;
    let outcome: Outcome;
    try {
      const work = this.#spec.work(this.#context(wasQueued));
      if (timeoutSeconds > 0) timer = setTimeout(timeOut, timeoutSeconds * 1000);
      outcome = await work;
    } catch (error) {
      if (!this.#stop && !(error instanceof TroikaError)) console.error(error);
      outcome = { ok: false, verdict: 'failed', note: this.#stop ? undefined : formatError(error) };
    }
    clearTimeout(timer);
    this.#end(outcome);
  }

  #context(wasQueued: boolean): JobContext {
    return {
      wasQueued,
      id: this.record.id,
      signal: this.#controller.signal,
      cancelledAs: () => (this.#stop?.state === 'cancelled' ? this.#stop.verdict : undefined),
      write: (output) => {
        if (hasEnded(this.record)) return;
        const chunk = typeof output === 'string' ? Buffer.from(output) : output;
        if (this.#output.loggedBytes + chunk.length > REPLY_LIMIT) this.keep();
        this.#output.write(chunk);
      },
      progress: (message) => {
        this.activity = message;
        this.onActivity?.(message);
      },
    };
  }

  #end({ ok, ...outcome }: Outcome): void {
    const tailOffset = this.#output.end();
    const failure = this.#saveFailure ?? this.#output.logFailure;
    const note = [outcome.note, failure && `The full log could not be stored: ${failure}`].filter(Boolean).join('\n');
    const ending = this.#stop ? { ...this.#stop, exitCode: undefined } : { state: ok ? 'succeeded' : 'failed' };
    const digest = this.#output.digest;
    Object.assign(this.record, outcome, ending, { note: note || undefined, endedAt: Date.now(), digest, tailOffset });
    this.#save();
    for (const wake of this.#endWaiters) wake();
  }

  #save(isKept: boolean = this.isKept): void {
    try {
      if (isKept) this.#folder.save(this.record);
    } catch (error) {
      this.#saveFailure = messageOf(error);
    }
  }
}
