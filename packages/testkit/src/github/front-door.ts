import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { sendJson } from '../loopback.ts';
import { findRoute } from './contract.ts';
import { Faults, type LoggedRequest, rateLimited } from './faults.ts';
import { answerGit } from './git-http.ts';
import { answerGraphql } from './graphql.ts';
import { beyond, type Permissions } from './permissions.ts';
import type { User } from './records.ts';
import { Refusal } from './refusal.ts';
import type { Repository } from './repository.ts';
import { answerRest, InvalidRequest, type Reply } from './rest.ts';

const MINUTE = 60_000;
const UNAUTHORIZED: Reply = {
  status: 401,
  headers: { 'www-authenticate': 'Basic realm="GitHub"' },
  body: { message: 'Bad credentials' },
};

type Routed = Pick<LoggedRequest, 'operation' | 'args' | 'isWrite'> & { answer(): Reply | Promise<Reply> };

/** Takes each HTTP request through authentication, the log and the injected faults, to whatever answers it. */
export class FrontDoor {
  readonly requests: LoggedRequest[] = [];
  readonly problems: string[] = [];
  readonly faults: Faults = new Faults();
  /** Logins by token. */
  readonly tokens: Map<string, string> = new Map();
  /** For the tokens that are limited. */
  readonly permissions: Map<string, Permissions> = new Map();
  readonly #repo: Repository;

  constructor(repo: Repository) {
    this.#repo = repo;
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { status, headers, body } = await this.#reply(request, await buffer(request));
    if (status === 0) response.destroy();
    else if (body === undefined || body instanceof Buffer) response.writeHead(status, headers).end(body);
    else sendJson(response, status, body, headers);
  }

  async #reply(request: IncomingMessage, bytes: Buffer): Promise<Reply> {
    const [scheme, credential = ''] = request.headers.authorization?.split(' ') ?? [];
    const token = /^basic$/i.test(scheme ?? '') ? atob(credential).replace(/^.*:/, '') : credential;
    const login = this.tokens.get(token);
    if (!login) return UNAUTHORIZED;
    const url = new URL(request.url ?? '', this.#repo.htmlUrl);
    const { answer, ...routed } = this.#route(request, url, bytes, this.#repo.user(login));
    const entry: LoggedRequest = {
      ...routed,
      method: request.method ?? '',
      path: url.pathname,
      login,
      apiVersion: request.headers['x-github-api-version']?.toString(),
      time: Date.now(),
    };
    this.requests.push(entry);
    const permissions = this.permissions.get(token);
    let reply = (await this.faults.strike(entry, false)) ?? this.#overLimit(entry);
    reply ??= permissions && beyond(permissions, this.#repo, entry);
    // A held request whose sender has died never arrived.
    if (request.socket.destroyed) return { status: 0 };
    if (!reply) {
      const own = await this.#attempt(entry, answer);
      reply = (await this.faults.strike(entry, true)) ?? own;
    }
    entry.status = reply.status;
    return reply;
  }

  #route(request: IncomingMessage, url: URL, bytes: Buffer, user: User): Routed {
    const repo = this.#repo;
    if (!url.pathname.startsWith('/api/')) {
      const isWrite = url.pathname.endsWith('/git-receive-pack');
      const otherwise = url.search.endsWith('git-upload-pack') ? 'git.fetch' : 'git.negotiate';
      const answer = (): Promise<Reply> => answerGit(repo, user, request, url, bytes);
      return { operation: isWrite ? 'git.push' : otherwise, args: {}, isWrite, answer };
    }
    const body = JSON.parse(bytes.toString() || '{}');
    if (url.pathname === '/api/graphql') {
      const answer = (): Reply => ({ status: 200, body: answerGraphql(repo, user, body) });
      return { operation: 'graphql', args: body, isWrite: /^\s*mutation/.test(body.query), answer };
    }
    const match = findRoute(request.method ?? '', url.pathname.replace('/api/v3', ''));
    return {
      operation: match?.name ?? 'unknown',
      args: { ...Object.fromEntries(url.searchParams), ...match?.parameters, ...body },
      isWrite: request.method !== 'GET',
      answer(): Reply {
        if (!match) throw new InvalidRequest(404, 'The stand-in does not serve this endpoint.');
        return answerRest(repo, user, match, url, body);
      },
    };
  }

  #overLimit(entry: LoggedRequest): Reply | undefined {
    if (!entry.isWrite) return undefined;
    const recent = this.requests.filter(
      (other) => other.isWrite && other.operation !== 'git.push' && other.time > entry.time - MINUTE,
    );
    return recent.includes(entry) && recent.length > this.#repo.settings.writesPerMinute
      ? rateLimited('secondary', 60)
      : undefined;
  }

  async #attempt(entry: LoggedRequest, answer: Routed['answer']): Promise<Reply> {
    try {
      return await answer();
    } catch (error) {
      const {
        message,
        errors,
        status = 500,
      } = error instanceof Refusal ? error : ({ message: String(error) } as Refusal);
      if (status === 500 || error instanceof InvalidRequest)
        this.problems.push(`${entry.method} ${entry.path}: ${message}`);
      return { status, body: { message, errors, status: String(status) } };
    }
  }
}
