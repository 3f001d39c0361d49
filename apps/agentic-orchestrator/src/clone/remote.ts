import { TroikaError } from '@troika-mcp/core/validation';
import { GitError } from '../git/run-git.ts';
import { type RetryPolicy, withRetries } from '../retry/with-retries.ts';
import type { Clone } from './clone.ts';

export interface RemoteOptions extends Pick<RetryPolicy, 'signal' | 'onPause'> {
  url: string;
  token: string;
  /** Runs before each push, and forbids it by throwing. */
  permitWrite(): Promise<void>;
}

const FETCH = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head'];
/** A transfer that stalls for a minute fails, and is retried. */
const STALL_LIMIT = { GIT_HTTP_LOW_SPEED_LIMIT: '1', GIT_HTTP_LOW_SPEED_TIME: '60' };
const NOT_THERE = /couldn't find remote ref|invalid refspec|not our ref|unadvertised object/;
const REFUSED = /rejected\]|Authentication failed|could not read Username|not found|error: 40[134]/;

/** Copies what the user has already downloaded, to spare the network. Any failure only makes the first fetch longer. */
export async function borrowObjects(clone: Clone, checkout: string, branch: string): Promise<void> {
  await clone.git([...FETCH, '--', checkout, `refs/remotes/origin/${branch}:refs/agentic/borrowed`]).catch(() => {});
}

/** The repository on GitHub, as git sees it. */
export class Remote {
  readonly #clone: Clone;
  readonly #options: RemoteOptions;

  constructor(clone: Clone, options: RemoteOptions) {
    this.#clone = clone;
    this.#options = options;
  }

  /** Fetches a branch into `ref`, and gives its tip, or undefined if there is no such branch. */
  fetch(branch: string, ref: string): Promise<string | undefined> {
    return this.#fetch(`refs/heads/${branch}`, ref);
  }

  /** Fetches one commit, unless the clone has it. Says whether it is there now. */
  async fetchCommit(commit: string): Promise<boolean> {
    const ref = `refs/agentic/commits/${commit}`;
    return ((await this.#clone.find(ref)) ?? (await this.#fetch(commit, ref))) !== undefined;
  }

  /** Moves a branch to `commit`, unless it has left `expected`, where undefined means that it does not exist. */
  async push(commit: string, branch: string, expected: string | undefined): Promise<void> {
    const ref = `refs/heads/${branch}`;
    try {
      const push = ['push', '--quiet', `--force-with-lease=${ref}:${expected ?? ''}`];
      await this.#transfer(push, `${commit}:${ref}`, this.#options.permitWrite);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      throw new TroikaError('PUSH_FAILED', error.message, { cause: error });
    }
  }

  async #fetch(source: string, ref: string): Promise<string | undefined> {
    await this.#clone.unlock(ref);
    try {
      await this.#transfer(FETCH, `+${source}:${ref}`);
    } catch (error) {
      if (error instanceof GitError && NOT_THERE.test(error.message)) return undefined;
      throw error;
    }
    return this.#clone.find(ref);
  }

  #transfer(command: readonly string[], refspec: string, before?: () => Promise<void>): Promise<string> {
    const { url, token, signal, onPause } = this.#options;
    const isPassing = (error: unknown): boolean =>
      error instanceof GitError && !NOT_THERE.test(error.message) && !REFUSED.test(error.message);
    return withRetries(
      async () => {
        await before?.();
        return this.#clone.git([...command, '--', url, refspec], { auth: { url, token }, env: STALL_LIMIT, signal });
      },
      { signal, onPause, pauseAfter: (error, backoffMs) => (isPassing(error) ? backoffMs : undefined) },
    );
  }
}
