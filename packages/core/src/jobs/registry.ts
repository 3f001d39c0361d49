import { addNewsSource } from '../clients/hooks/news.ts';
import { clip, TroikaError } from '../validation/index.ts';
import { Job } from './job.ts';
import { thisProcess } from './owner.ts';
import { hasEnded, type JobView } from './record.ts';
import { jobNews } from './replies/delivery.ts';
import { summaryLine } from './replies/wording.ts';
import type { SharedJobs } from './shared-jobs.ts';
import type { JobSpec } from './spec.ts';
import { JobFolder, RETENTION } from './storage/job-folder.ts';
import { Pruner } from './storage/pruner.ts';
import { StoredJob } from './storage/stored-job.ts';

export const DEFAULT_CONCURRENCY = 32;
const QUEUE_LIMIT = 1000;
const SHUTDOWN_GRACE_SECONDS = 10;

export interface RegistryOptions {
  app: string;
  workspace: string;
  /** How many jobs run at once; the rest are queued. */
  concurrency?: number | undefined;
  /** What the names of the job tools start with, for replies that mention them. */
  toolPrefix?: string;
  shared?: SharedJobs | undefined;
  notify?(level: 'info' | 'warning', message: string): void;
}

/** The jobs of one process, and read access to the other jobs of its workspace. */
export class JobRegistry {
  readonly options: RegistryOptions;
  /** Finished jobs whose result no reply has carried yet. */
  readonly unseen = new Map<string, Job>();
  readonly #active = new Map<string, Job>();
  readonly #queue = new Set<Job>();
  readonly #owner = thisProcess();
  #endNews: (() => void) | undefined;
  #openedFolder: JobFolder | undefined;
  #running = 0;
  #isStopping = false;
  #pruner: Pruner | undefined;

  constructor(options: RegistryOptions) {
    this.options = options;
  }

  get concurrency(): number {
    return this.options.concurrency ?? DEFAULT_CONCURRENCY;
  }

  /** Running and queued, oldest first. */
  get active(): Job[] {
    return [...this.#active.values()].filter((job) => !hasEnded(job.record));
  }

  get #folder(): JobFolder {
    this.#openedFolder ??= JobFolder.of(this.options.app, this.options.workspace);
    return this.#openedFolder;
  }

  toolName(name: 'status' | 'await' | 'output' | 'cancel'): string {
    return `${this.options.toolPrefix ?? ''}${name}`;
  }

  start(spec: JobSpec): Job {
    if (this.#isStopping) throw new TroikaError('SHUTTING_DOWN', 'The server is stopping and starts no more jobs.');
    if (this.#queue.size >= QUEUE_LIMIT) {
      throw new TroikaError('QUEUE_FULL', `${QUEUE_LIMIT} jobs are queued already.`, { next: 'Await or cancel some.' });
    }
    const job = new Job(spec, this.#folder, this.#owner);
    this.#active.set(job.record.id, job);
    void job.whenEnded().then(() => this.#retire(job));
    if (job.isShared) void job.run(false);
    else if (this.#running < this.concurrency) void this.#run(job, false);
    else this.#queue.add(job);
    return job;
  }

  /** No call is waiting for the job any more, so its result will ride on a later reply. */
  sendToBackground(job: Job): void {
    job.keep();
    this.#endNews ??= addNewsSource(() => jobNews(this));
    void job.whenEnded().then(() => {
      this.unseen.set(job.record.id, job);
      this.options.notify?.(job.record.state === 'succeeded' ? 'info' : 'warning', summaryLine(job));
    });
  }

  /** Any job of this workspace that is still retained. What a shared job's follower left on disk is out of date. */
  async get(id: string): Promise<JobView> {
    const job = this.#live(id) ?? (await this.options.shared?.find(id)) ?? this.#find(id);
    if (job) return job;
    throw new TroikaError('JOB_NOT_FOUND', `This workspace has no job "${clip(id, 60)}".`, {
      next: `${this.toolName('status')} lists the jobs; finished ones are kept for ${RETENTION.days} days.`,
    });
  }

  /** The workspace's stored jobs, newest first, read as they are asked for. */
  *stored(): Generator<JobView> {
    for (const id of this.#folder.ids()) {
      const job = this.#find(id);
      if (job) yield job;
    }
  }

  isOwn({ record }: JobView): boolean {
    return record.owner.pid === this.#owner.pid && record.owner.started === this.#owner.started;
  }

  /** Gives running jobs time to finish, saying so on stderr, and then ends them. */
  async drain(graceSeconds: number = SHUTDOWN_GRACE_SECONDS): Promise<void> {
    this.#isStopping = true;
    this.#endNews?.();
    const interrupt = (job: Job): void =>
      job.stop({ state: 'interrupted', verdict: 'interrupted (its server stopped)' });
    for (const job of this.#queue) interrupt(job);
    const jobs = this.active;
    let secondsLeft = graceSeconds;
    const tick = (): void => {
      const tools = this.active.map((job) => job.record.tool).join(', ');
      if (secondsLeft <= 0) for (const job of jobs) interrupt(job);
      else if (tools) console.error(`Stopping: ${secondsLeft} s left for ${clip(tools, 200)} to finish.`);
      secondsLeft--;
    };
    tick();
    const timer = setInterval(tick, 1000);
    await Promise.all(jobs.map((job) => job.whenEnded().then(() => console.error(summaryLine(job)))));
    clearInterval(timer);
  }

  #live(id: string): Job | undefined {
    return this.#active.get(id) ?? this.unseen.get(id);
  }

  #find(id: string): JobView | undefined {
    const live = this.#live(id);
    const record = live ? undefined : this.#folder.load(id);
    return record ? new StoredJob(record, this.#folder) : live;
  }

  async #run(job: Job, wasQueued: boolean): Promise<void> {
    this.#running++;
    await job.run(wasQueued);
    this.#running--;
    for (const next of this.#queue) {
      this.#queue.delete(next);
      if (!hasEnded(next.record)) return void this.#run(next, true);
    }
  }

  #retire(job: Job): void {
    this.#active.delete(job.record.id);
    this.#queue.delete(job);
    // By the next turn it is known whether the reply had to point to a stored log.
    setImmediate(() => {
      if (!job.isKept) return;
      this.#pruner ??= new Pruner(this.#folder, (id) => this.unseen.has(id));
      this.#pruner.noteStored(job.digest().bytes);
    });
  }
}
