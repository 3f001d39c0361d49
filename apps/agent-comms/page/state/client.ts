import type { Failure, MessagePage, Overview, Post, SendResult, Source } from '../../src/ui/wire.ts';

/** Longer than the server holds a request, and than it waits for its store. */
const PATIENCE_MS = 60_000;

type Query = Record<string, string | number | undefined>;

/** The server has understood the request and said no, so trying again will not help. */
export class Refusal extends Error {}

/** Tabs share the token, so opening a new link also revives the tabs of an earlier run on that port. */
export const keepToken = (token: string): void => localStorage.setItem('token', token);

export function toSearch(query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return String(new URLSearchParams(given.map(([key, value]) => [key, String(value)])));
}

export const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

async function call<Result>(path: string, { signal, ...init }: RequestInit = {}): Promise<Result> {
  const response = await fetch(`api/${path}`, {
    ...init,
    headers: { authorization: `Bearer ${localStorage.getItem('token')}` },
    signal: AbortSignal.any([AbortSignal.timeout(PATIENCE_MS), ...(signal ? [signal] : [])]),
  }).catch(() => {
    throw new Error('"agent-comms ui" does not answer.');
  });
  if (response.ok) return response.json();
  const { error }: Failure = await response.json();
  throw response.status < 500 ? new Refusal(error) : new Error(error);
}

export const readOverview = (query: { roomName?: string; known?: string }, signal: AbortSignal): Promise<Overview> =>
  call(`overview?${toSearch(query)}`, { signal });

export type Paging = { limit: number; before?: string; after?: string };

export const readMessages = (source: Source, paging: Paging): Promise<MessagePage> =>
  call(`${source.query === undefined ? 'messages' : 'search'}?${toSearch({ ...source, ...paging })}`);

export const sendPost = (post: Post): Promise<SendResult> =>
  call('messages', { method: 'POST', body: JSON.stringify(post) });
