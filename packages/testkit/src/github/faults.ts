import type { OperationName } from './operations/index.ts';
import type { Reply } from './rest.ts';

export interface LoggedRequest {
  operation: OperationName | 'graphql' | 'git.fetch' | 'git.push' | 'git.negotiate' | 'unknown';
  method: string;
  path: string;
  /** Path, query and body together. */
  args: Record<string, unknown>;
  login: string;
  apiVersion?: string | undefined;
  isWrite: boolean;
  /** When it came, in milliseconds since the epoch. */
  time: number;
  /** Absent until it is answered. */
  status?: number;
}

export type Matcher = LoggedRequest['operation'] | ((request: LoggedRequest) => boolean);

export interface Timing {
  /** Lets the request take effect first. */
  after?: boolean;
  /** How many matching requests are affected: 1 by default. */
  times?: number;
  /** How many matching requests pass first. */
  skip?: number;
}

interface Fault extends Required<Timing> {
  matcher: Matcher;
  /** Gives the reply to send instead, if any. */
  strike(request: LoggedRequest): Promise<Reply | undefined> | Reply;
}

export class Faults {
  #armed: Fault[] = [];

  add(matcher: Matcher, { after = false, times = 1, skip = 0 }: Timing, strike: Fault['strike']): void {
    this.#armed.push({ matcher, after, times, skip, strike });
  }

  clear(): void {
    this.#armed = [];
  }

  async strike(request: LoggedRequest, after: boolean): Promise<Reply | undefined> {
    for (const fault of this.#armed) {
      const { matcher } = fault;
      if (fault.after !== after || fault.times === 0) continue;
      if (!(typeof matcher === 'string' ? matcher === request.operation : matcher(request))) continue;
      if (fault.skip-- > 0) continue;
      fault.times--;
      return fault.strike(request);
    }
    return undefined;
  }
}

export function rateLimited(kind: 'primary' | 'secondary', seconds: number): Reply {
  if (kind === 'secondary') {
    const message = 'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.';
    return { status: 403, headers: { 'retry-after': String(seconds) }, body: { message } };
  }
  const reset = String(Math.ceil(Date.now() / 1000 + seconds));
  const headers = { 'x-ratelimit-limit': '5000', 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset };
  return { status: 403, headers, body: { message: 'API rate limit exceeded' } };
}
