import { type JobFolder, RETENTION } from './job-folder.ts';

/** Pruning reads the whole folder, so it waits until this much has been added. */
const PRUNE_EVERY = { jobs: RETENTION.jobs / 10, bytes: RETENTION.bytes / 10 };

/** Applies the retention as jobs are stored: to every workspace after the first, and then to this one now and again. */
export class Pruner {
  readonly #folder: JobFolder;
  readonly #isWanted: (id: string) => boolean;
  readonly #added = { jobs: 0, bytes: 0 };
  #hasPruned = false;

  constructor(folder: JobFolder, isWanted: (id: string) => boolean) {
    this.#folder = folder;
    this.#isWanted = isWanted;
  }

  noteStored(bytes: number): void {
    this.#added.jobs++;
    this.#added.bytes += bytes;
    if (this.#hasPruned && this.#added.jobs < PRUNE_EVERY.jobs && this.#added.bytes < PRUNE_EVERY.bytes) return;
    Object.assign(this.#added, { jobs: 0, bytes: 0 });
    this.#prune(!this.#hasPruned).catch(console.error);
    this.#hasPruned = true;
  }

  async #prune(everyWorkspace: boolean): Promise<void> {
    await this.#folder.prune(this.#isWanted);
    if (everyWorkspace) await this.#folder.pruneSiblings();
  }
}
