import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { ValidationError } from '../library/errors.ts';
import type { IRoomsAPI } from '../library/interface.ts';
import type { SendResult } from '../library/message-types.ts';
import * as requests from '../library/requests.ts';
import { check } from '../library/values.ts';
import { Overviews } from './overview.ts';

/** Above the longest message, even with every character escaped. */
const BODY_LIMIT = 256 * 1024;

export interface Visitor {
  /** Every read and post is made under this name, whatever a request says. */
  person: string;
  openApi(): IRoomsAPI;
}

type Route = (call: { query: Record<string, string>; request: IncomingMessage; gone: AbortSignal }) => Promise<unknown>;

// The library checks the values. These only keep out fields such as `agentName`.
const word = z.string().optional();
const paging = z.strictObject({ roomName: word, before: word, limit: z.coerce.number().optional() });
const history = paging.extend({ thread: word, after: word });
const search = paging.extend({ query: z.string() });
const post = requests.send.omit({ agentName: true, metadata: true, signal: true });

async function bodyOf(request: IncomingMessage): Promise<unknown> {
  if (!(Number(request.headers['content-length']) <= BODY_LIMIT)) {
    throw new ValidationError(`A post must state its length, of at most ${BODY_LIMIT} bytes.`);
  }
  return json(request).catch(() => {
    throw new ValidationError('A post must be JSON.');
  });
}

/**
 * The name is held for this one post, as by `agent-comms send`. A person who stayed online and never waited
 * would keep the agents from being told that everyone is waiting.
 */
async function send({ person, openApi }: Visitor, body: unknown): Promise<SendResult> {
  const request = check(post, body);
  const api = openApi();
  try {
    if (request.roomName !== undefined) await api.enterRoom(person, request.roomName);
    return await api.sendMessage({ ...request, agentName: person });
  } finally {
    await api.close();
  }
}

export function apiRoutes(reader: IRoomsAPI, visitor: Visitor): Map<string, Route> {
  const agentName = visitor.person;
  const overviews = new Overviews(reader, agentName);
  return new Map<string, Route>([
    ['GET /api/overview', ({ query, gone }) => overviews.next(query.roomName, query.known, gone)],
    ['GET /api/messages', ({ query }) => reader.getMessages({ ...check(history, query), agentName })],
    ['GET /api/search', ({ query }) => reader.searchMessages({ ...check(search, query), agentName })],
    ['POST /api/messages', async ({ request }) => send(visitor, await bodyOf(request))],
  ]);
}
