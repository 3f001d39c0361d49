import { isDeepStrictEqual } from 'node:util';
import { TroikaError } from '@troika-mcp/core/validation';
import pLimit from 'p-limit';
import type { GitHub } from '../github/github.ts';
import { inertLine } from '../text/inert-text.ts';
import {
  describeProgress,
  type Entry,
  INTERRUPTED,
  listDeployments,
  NOT_STARTED,
  type Payload,
  type Progress,
  payloadOf,
  readStanding,
  SILENCE_MS,
  TASK,
} from './ledger.ts';
import type { Site } from './site.ts';

const DESCRIPTION_LIMIT = 140;
const BEATS_PER_SILENCE = 4;
/** Trouble at GitHub holds up a health check or a rollback for no longer than this. */
const PATIENCE_MS = 5000;

type State = 'queued' | 'in_progress' | 'success' | 'failure' | 'error';

/** What a rollout tells of its progress. */
export type Trail = Pick<DeploymentRecord, 'createdAt' | 'progress' | 'logUrl' | 'begin' | 'note'>;

/** For a rollback that GitHub has no record of. */
export function unrecorded(createdAt: string): Trail {
  return { createdAt, progress: { phase: 'waiting' }, logUrl: undefined, async begin() {}, async note() {} };
}

/** A deployment on GitHub that this process writes the statuses of. */
export class DeploymentRecord {
  readonly id: number;
  readonly commit: string;
  readonly createdAt: string;
  readonly pull: number | undefined;
  progress: Progress;
  /** Where the status links to. */
  logUrl: string | undefined;
  readonly #site: Site;
  readonly #inTurn = pLimit(1);
  #isClosed = false;
  #heartbeat: NodeJS.Timeout | undefined;
  #onLost: ((error: TroikaError) => void) | undefined;

  constructor(site: Site, entry: Pick<Entry, 'id' | 'commit' | 'createdAt' | 'pull'> & Progress) {
    this.#site = site;
    this.id = entry.id;
    this.commit = entry.commit;
    this.createdAt = entry.createdAt;
    this.pull = entry.pull;
    this.progress = { phase: entry.phase, workflowRun: entry.workflowRun };
  }

  static async create(site: Site, commit: string, description: string, payload: Payload): Promise<DeploymentRecord> {
    const { name: environment, session } = site;
    const github = payload.rollbackOf ? session.github.until(AbortSignal.timeout(PATIENCE_MS)) : session.github;
    // Whether the commit may go out is settled by now, and GitHub must not swap it for a merge of its own.
    const exactly = { ref: commit, auto_merge: false, required_contexts: [] };
    const fields = { ...exactly, task: TASK, environment, description, payload };
    const { id, created_at: createdAt } = await github.request<{ id: number; created_at: string }>(
      async (api, repo) => (await api.repos.createDeployment({ ...repo, ...fields })).data as never,
      async () =>
        (await listDeployments(github, { environment, sha: commit })).find((listed) =>
          isDeepStrictEqual(payloadOf(listed), payload),
        ),
    );
    return new DeploymentRecord(site, { id, commit, createdAt, pull: payload.pull, phase: 'waiting' });
  }

  /** Shows other machines that the holder lives. `onLost` is told if one of them has closed the record all the same. */
  keepAlive(onLost: (error: TroikaError) => void): void {
    this.#onLost = onLost;
    this.#heartbeat = setInterval(() => void this.note(this.progress), SILENCE_MS / BEATS_PER_SILENCE).unref();
  }

  /** For a step that may not begin unrecorded. */
  async begin(progress: Progress): Promise<void> {
    await this.#report(this.#site.session.github, progress);
    this.progress = progress;
  }

  /** For the steps after it, which go on even if GitHub is down. */
  async note(progress: Progress): Promise<void> {
    this.progress = progress;
    await this.#report(this.#hurried(), progress).catch(() => {});
  }

  close(state: 'success' | 'failure' | 'error', description: string): Promise<void> {
    return this.#close(state === 'success' ? this.#site.session.github : this.#hurried(), state, description);
  }

  /** Lets the next holder in at once, unless the record is closed. It never fails. */
  async leave(): Promise<void> {
    const { progress } = this;
    const description = progress.phase === 'waiting' ? NOT_STARTED : INTERRUPTED + describeProgress(progress);
    await this.#close(this.#hurried(), 'error', description).catch(() => {});
    clearInterval(this.#heartbeat);
  }

  #hurried(): GitHub {
    return this.#site.session.github.until(AbortSignal.timeout(PATIENCE_MS));
  }

  #report(github: GitHub, progress: Progress): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#isClosed) return;
      await this.#post(github, progress.phase === 'waiting' ? 'queued' : 'in_progress', describeProgress(progress));
    });
  }

  #close(github: GitHub, state: State, description: string): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.#isClosed) await this.#post(github, state, description);
      this.#isClosed = true;
    });
  }

  async #post(github: GitHub, state: State, text: string): Promise<void> {
    if (this.#onLost && (await readStanding(github, this.id, this.createdAt)).closedBy) {
      this.#isClosed = true;
      const lost = new TroikaError('LEASE_LOST', `Another process has taken over ${this.#site.name}.`);
      this.#onLost(lost);
      throw lost;
    }
    const status = { deployment_id: this.id, state, description: inertLine(text, DESCRIPTION_LIMIT) };
    const links = { environment_url: this.#site.settings.url, ...(this.logUrl && { log_url: this.logUrl }) };
    await github.request((api, repo) => api.repos.createDeploymentStatus({ ...repo, ...status, ...links }));
  }
}
