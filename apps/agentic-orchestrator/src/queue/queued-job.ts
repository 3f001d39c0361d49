import { blocksOf, findLine, type JobRecord, type LineBlock, type SharedJob } from '@troika-mcp/core/jobs';
import { type Digest, OutputDigest } from '@troika-mcp/core/process';
import type { JournalStore } from '../journal/open-store.ts';
import { statePath } from '../settings/environment.ts';
import { fitReply } from '../tools/fit-reply.ts';
import { cancelJob } from './cancel.ts';
import { type Line, readJob, readLines, type Snapshot } from './read-job.ts';
import { recoverOrphans } from './recover.ts';
import { watch } from './watch.ts';

/** A worker that takes longer to stop is probably lost, and its runs end with its lease. */
const CANCEL_WAIT_MS = 10_000;

const bytesOf = (lines: Line[]): Buffer => Buffer.from(lines.map(({ text }) => `${text}\n`).join(''));

/** A job in the shared journal, as any machine sees it. */
export class QueuedJob implements SharedJob {
  readonly isShared = true;
  readonly logPath = undefined;
  /** Its output, as far as it has been read. */
  readonly lines: Line[] = [];
  snapshot: Snapshot;
  readonly #store: JournalStore;

  constructor(store: JournalStore, snapshot: Snapshot) {
    this.#store = store;
    this.snapshot = snapshot;
  }

  static async find(store: JournalStore, id: string): Promise<QueuedJob | undefined> {
    const snapshot = /^\w+$/.test(id) && (await store.read((db, now) => readJob(db, now, id)));
    return snapshot ? new QueuedJob(store, snapshot).#refresh() : undefined;
  }

  get record(): JobRecord {
    return this.snapshot.record;
  }

  get activity(): string | undefined {
    return this.snapshot.activity;
  }

  digest(): Digest {
    const output = new OutputDigest();
    output.write(bytesOf(this.lines));
    return output.digest;
  }

  blocks(): AsyncIterable<LineBlock> {
    return blocksOf([bytesOf(this.lines)]);
  }

  /** Reads the job again after each change, until `look` finds something. */
  until<Found>(
    signal: AbortSignal,
    look: () => Promise<Found | undefined> | Found | undefined,
    onOutage?: (error: Error) => void,
  ): Promise<Found> {
    return watch(this.#store, signal, () => this.#refresh().then(look), onOutage);
  }

  async whenEnded(signal: AbortSignal): Promise<void> {
    if (!this.snapshot.result) await this.until(signal, () => this.snapshot.result);
  }

  whenPrinted(text: string, signal: AbortSignal): Promise<string> {
    return this.until(signal, () => findLine(this.blocks(), text));
  }

  async cancel(verdict: string): Promise<void> {
    await cancelJob(this.#store, this.record.id, this.snapshot.repository, verdict);
    await this.whenEnded(AbortSignal.timeout(CANCEL_WAIT_MS)).catch(() => {});
  }

  async #refresh(): Promise<this> {
    const { id } = this.record;
    await recoverOrphans(this.#store, this.snapshot.repository);
    // The store runs one body at a time, so two refreshes never add the same lines.
    const snapshot = await this.#store.read(async (db, now) => {
      for (const line of await readLines(db, id, this.lines.at(-1))) this.lines.push(line);
      return (await readJob(db, now, id)) ?? this.snapshot;
    });
    if (snapshot.result)
      snapshot.record.report = await fitReply(snapshot.result.data, statePath('results', `${id}.json`));
    this.snapshot = snapshot;
    return this;
  }
}
