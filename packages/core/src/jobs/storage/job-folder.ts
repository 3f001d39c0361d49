import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { errnoOf, sha256, stateFolder } from '../../validation/index.ts';
import { isAlive } from '../owner.ts';
import { hasEnded, type JobRecord, RECORD_VERSION } from '../record.ts';

export const RETENTION = { days: 7, jobs: 1000, bytes: 1e9 } as const;

const JOB_ID = /^job_[a-z0-9]{1,40}$/;
const ID_DIGITS = 36;
const RANDOM_DIGITS = 4;
let lastStamp = 0;

/** Ids sort by age. The random part keeps two processes apart within one millisecond. */
export function newJobId(): string {
  lastStamp = Math.max(Date.now(), lastStamp + 1);
  const random = Math.floor(Math.random() * ID_DIGITS ** RANDOM_DIGITS).toString(ID_DIGITS);
  return `job_${lastStamp.toString(ID_DIGITS)}${random.padStart(RANDOM_DIGITS, '0')}`;
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ENOTDIR') return [];
    throw error;
  }
}

/** One workspace's jobs on disk: `ID.json` and, if there was output to keep, `ID.log`. */
export class JobFolder {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  static of(app: string, workspace: string): JobFolder {
    return new JobFolder(join(stateFolder(app), 'jobs', sha256(workspace).slice(0, 16)));
  }

  create(): void {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
  }

  logPath(id: string): string {
    return join(this.path, `${id}.log`);
  }

  /** Readers in other processes see the old record or the new one, never a part. */
  save(record: JobRecord): void {
    this.create();
    const draft = join(this.path, `${record.id}.draft`);
    writeFileSync(draft, JSON.stringify(record), { mode: 0o600 });
    renameSync(draft, join(this.path, `${record.id}.json`));
  }

  /** An unfinished job whose process is gone reads as interrupted. */
  load(id: string): JobRecord | undefined {
    const record = this.#read(id);
    if (!record || hasEnded(record) || isAlive(record.owner)) return record;
    // The owner may have saved the result and exited since the first read.
    const last = this.#read(id) ?? record;
    return hasEnded(last) ? last : { ...last, state: 'interrupted', verdict: 'interrupted (its server died)' };
  }

  /** Newest first. */
  ids(): string[] {
    const ids = new Set(namesIn(this.path).map((name) => name.replace(/\..*/, '')));
    return [...ids].filter((id) => JOB_ID.test(id)).sort((a, b) => (a < b ? 1 : -1));
  }

  /** Removes finished jobs past the retention, oldest first. */
  async prune(isWanted: (id: string) => boolean): Promise<void> {
    const oldestKept = Date.now() - RETENTION.days * 86_400_000;
    let bytes = 0;
    for (const [newerJobs, id] of this.ids().entries()) {
      const paths = ['json', 'log', 'draft'].map((ending) => join(this.path, `${id}.${ending}`));
      const [saved, log] = await Promise.all(paths.slice(0, 2).map((path) => stat(path).catch(() => undefined)));
      bytes += (saved?.size ?? 0) + (log?.size ?? 0);
      const touched = Math.max(saved?.mtimeMs ?? 0, log?.mtimeMs ?? 0);
      if ((newerJobs < RETENTION.jobs && bytes <= RETENTION.bytes && touched > oldestKept) || isWanted(id)) continue;
      const record = this.load(id);
      if (!record || hasEnded(record)) await Promise.all(paths.map((path) => rm(path, { force: true })));
    }
  }

  /** Applies the retention to every workspace of the app, including those that are no longer opened. */
  async pruneSiblings(): Promise<void> {
    const parent = join(this.path, '..');
    for (const name of namesIn(parent)) {
      if (join(parent, name) !== this.path) await new JobFolder(join(parent, name)).prune(() => false);
    }
  }

  #read(id: string): JobRecord | undefined {
    try {
      const record: JobRecord = JOB_ID.test(id) && JSON.parse(readFileSync(join(this.path, `${id}.json`), 'utf8'));
      return record.version === RECORD_VERSION ? record : undefined;
    } catch {
      return undefined;
    }
  }
}
