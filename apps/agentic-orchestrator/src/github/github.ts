import { Octokit } from '@octokit/rest';
import { messageOf, TroikaError } from '@troika-mcp/core/validation';
import { countIn, type RetryPolicy, withRetries } from '../retry/with-retries.ts';

const REQUEST_TIMEOUT_MS = 60_000;
/** GitHub asks for this pause after a secondary limit that names none. */
const SECONDARY_LIMIT_MS = 60_000;
/** The next version has no `merge_commit_sha`. Unasked, GitHub would one day change over, and no merge be seen. */
const API_VERSION = '2022-11-28';
const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

export type RepositoryName = { owner: string; repo: string };

export interface GitHubOptions extends Pick<RetryPolicy, 'signal' | 'onPause'> {
  token: string;
  apiUrl: string;
  repository: RepositoryName;
  /** Runs before each write, and forbids it by throwing. Without one, every write is forbidden. */
  permitWrite?: (() => Promise<void>) | undefined;
}

interface RequestFailure extends Error {
  status?: number;
  request?: { method: string; url: string };
  response?: { headers: Record<string, string | undefined> };
}

const NEXT_STEPS: Record<number, string> = {
  401: 'Check GITHUB_TOKEN.',
  403: 'Check what GITHUB_TOKEN may do, and that the repository allows this.',
  404: 'Check the number, GITHUB_REPOSITORY, and that GITHUB_TOKEN can see the repository.',
};

function rateLimitPause({ status, message, response }: RequestFailure): number | undefined {
  const retryAfter = countIn(response?.headers['retry-after']);
  if (retryAfter !== undefined) return retryAfter * 1000;
  if (status !== 403 && status !== 429) return undefined;
  const reset = countIn(response?.headers['x-ratelimit-reset']);
  if (reset && response?.headers['x-ratelimit-remaining'] === '0') return Math.max(0, reset * 1000 - Date.now()) + 1000;
  return status === 429 || /rate limit/i.test(message) ? SECONDARY_LIMIT_MS : undefined;
}

function nextStepAfter(failure: RequestFailure): string | undefined {
  const pauseMs = rateLimitPause(failure);
  if (pauseMs !== undefined) return `Try again in ${Math.ceil(pauseMs / 60_000)} min.`;
  if (/Actions is not permitted to create/.test(failure.message)) return 'Allow it in Settings > Actions > General.';
  const accepted = failure.status === 403 && failure.response?.headers['x-accepted-github-permissions'];
  return accepted
    ? `GITHUB_TOKEN needs the permission ${accepted.replaceAll(';', ' or')}.`
    : NEXT_STEPS[failure.status ?? 0];
}

export class GitHubError extends TroikaError {
  readonly status: number;

  constructor(failure: RequestFailure) {
    const { status = 0, request, response } = failure;
    const what = request ? `${request.method} ${new URL(request.url).pathname}` : 'a request';
    const how = response ? `answered ${status} to` : 'could not be reached for';
    const next = nextStepAfter(failure);
    super('GITHUB_ERROR', `GitHub ${how} ${what}: ${messageOf(failure).replace(/\.$/, '')}.`, { next, cause: failure });
    this.status = status;
  }
}

/** A `catch` handler that turns these statuses into undefined. */
export function ignoring(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof GitHubError && statuses.includes(error.status)) return undefined;
    throw error;
  };
}

/** One repository on GitHub. Whether it can be written to is settled when it is made. */
export class GitHub {
  readonly repository: RepositoryName;
  readonly #options: GitHubOptions;
  readonly #octokit: Octokit;

  constructor(options: GitHubOptions) {
    this.repository = options.repository;
    this.#options = options;
    this.#octokit = new Octokit({
      auth: options.token,
      baseUrl: options.apiUrl,
      userAgent: 'agentic-orchestrator',
      log: SILENT,
      request: { fetch: (url: string, init: RequestInit) => this.#fetch(url, init) },
    });
    this.#octokit.hook.before('request', async ({ method, url, query, headers }) => {
      headers['x-github-api-version'] = API_VERSION;
      if (method === 'GET' || (url.endsWith('/graphql') && /^query\b/.test(String(query)))) return;
      if (!options.permitWrite) throw new TroikaError('NOT_PERMITTED', `This step may not write: ${method} ${url}.`);
      await options.permitWrite();
    });
  }

  readOnly(): GitHub {
    return new GitHub({ ...this.#options, permitWrite: undefined });
  }

  /** The same, but ended by another signal: for the last word of a run that was cancelled. */
  until(signal: AbortSignal): GitHub {
    return new GitHub({ ...this.#options, signal });
  }

  /**
   * Sends a request, with retries. A write can succeed and still answer 502, so one that must not happen twice
   * comes with `findDone`, which looks for its effect before each retry.
   */
  async request<Result>(
    send: (api: Octokit, repository: RepositoryName) => Promise<Result>,
    findDone?: () => Promise<Result | undefined>,
  ): Promise<Result> {
    const { signal, onPause } = this.#options;
    const pauseAfter = (error: unknown, backoffMs: number): number | undefined => {
      if (error instanceof TroikaError) return undefined;
      const failure = error as RequestFailure;
      return rateLimitPause(failure) ?? ((failure.status ?? 0) >= 500 ? backoffMs : undefined);
    };
    try {
      return await withRetries(
        async (isRetry) => (isRetry ? await findDone?.() : undefined) ?? send(this.#octokit, this.repository),
        { signal, onPause, pauseAfter },
      );
    } catch (error) {
      throw (error as RequestFailure).request ? new GitHubError(error as RequestFailure) : error;
    }
  }

  async #fetch(url: string, init: RequestInit): Promise<Response> {
    const signal = AbortSignal.any([this.#options.signal, AbortSignal.timeout(REQUEST_TIMEOUT_MS)]);
    const response = await fetch(url, { ...init, signal });
    // Octokit takes a body that breaks off for an empty one.
    await response.clone().arrayBuffer();
    return response;
  }
}
