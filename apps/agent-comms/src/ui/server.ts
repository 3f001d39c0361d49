import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, TroikaError, ValidationError } from '@troika-mcp/core/validation';
import { requireOwnSite, requireToken, SAFETY_HEADERS } from './guard.ts';
import { apiRoutes, type Visitor } from './routes.ts';
import type { Failure } from './wire.ts';

export interface UiOptions extends Visitor {
  /** 0 takes a free one. */
  port: number;
  /** The built page. */
  folder: URL;
}

export interface Ui {
  /** The token is in the fragment, which a browser sends to nobody. */
  link: string;
  close(): Promise<void>;
}

interface Answer {
  status: number;
  type: string;
  body: string | Buffer;
}

/** These hold no data, so they need no token. */
const FILES = [
  ['/', 'index.html', 'text/html'],
  ['/main.js', 'main.js', 'text/javascript'],
  ['/main.css', 'main.css', 'text/css'],
  ['/icon.svg', 'icon.svg', 'image/svg+xml'],
] as const;

/** A browser opens six. Each may hold a request that reads the store at every change. */
const MOST_CONNECTIONS = 100;

const STATUS: Record<string, number> = {
  VALIDATION_ERROR: 400,
  UNAUTHORIZED: 401,
  FORBIDDEN: 403,
  AGENT_NOT_IN_ROOM: 403,
  NOT_FOUND: 404,
  ROOM_NOT_FOUND: 404,
  STORAGE_ERROR: 503,
};

const asJson = (status: number, value: unknown): Answer => ({
  status,
  type: 'application/json',
  body: JSON.stringify(value),
});

function failure(error: unknown): Answer {
  const known = error instanceof TroikaError;
  if (!known) console.error(error);
  const body: Failure = { error: known && error.next ? `${error.message} ${error.next}` : messageOf(error) };
  return asJson(known ? (STATUS[error.code] ?? 409) : 500, body);
}

async function listen(server: Server, port: number): Promise<number> {
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error) => {
    throw new ValidationError(`Port ${port} cannot be used: ${messageOf(error)}.`, 'Leave out --port for a free one.');
  });
  return (server.address() as AddressInfo).port;
}

export async function startUi(options: UiOptions): Promise<Ui> {
  const token = randomBytes(24).toString('base64url');
  const files = new Map<string, Answer>();
  for (const [path, file, type] of FILES) {
    files.set(`GET ${path}`, { status: 200, type, body: readFileSync(new URL(file, options.folder)) });
  }
  const reader = options.openApi();
  const routes = apiRoutes(reader, options);

  async function answer(request: IncomingMessage, gone: AbortSignal): Promise<Answer> {
    requireOwnSite(request.headers);
    const [path, ...search] = String(request.url).split('?');
    const wanted = `${request.method} ${path}`;
    const file = files.get(wanted);
    if (file) return file;
    requireToken(request.headers, token);
    const route = routes.get(wanted);
    if (!route) throw new TroikaError('NOT_FOUND', `There is no ${wanted}.`);
    const query = Object.fromEntries(new URLSearchParams(search.join('?')));
    return asJson(200, await route({ query, request, gone }));
  }

  const server = createServer(async (request, response) => {
    const gone = new AbortController();
    response.once('close', () => gone.abort());
    const { status, type, body } = await answer(request, gone.signal).catch(failure);
    response.writeHead(status, { ...SAFETY_HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body);
  });
  server.maxConnections = MOST_CONNECTIONS;
  const close = (): Promise<void> => {
    server.close().closeAllConnections();
    return reader.close();
  };

  try {
    // A bad name or a store that cannot be opened is told in the terminal, before any link.
    await reader.getRoomCount(options.person);
    return { link: `http://127.0.0.1:${await listen(server, options.port)}/#token=${token}`, close };
  } catch (error) {
    await close();
    throw error;
  }
}
