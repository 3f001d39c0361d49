import { join } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { stateFolder, TroikaError } from '@troika-mcp/core/validation';

export const APP = 'agentic-orchestrator';

const KEYS = {
  GITHUB_TOKEN: 'a token that can write contents, issues and pull requests',
  ANTHROPIC_API_KEY: 'an Anthropic API key',
};
export type KeyName = keyof typeof KEYS;

const KEYED_URLS = ['AGENTIC_WEBHOOK_URL', 'SENTRY_DSN'];
const DATABASE_URLS = ['AGENTIC_DATABASE_URL', 'AGENT_COMM_DATABASE_URL'];
export const SECRET_URLS = [...KEYED_URLS, ...DATABASE_URLS];

/** A blank counts as unset, as does a `${NAME}` that the client's config left unexpanded. */
export function variable(name: string): string | undefined {
  const value = process.env[name]?.trim();
  return value && !/^\$\{.*\}$/.test(value) ? value : undefined;
}

export function requireKey(name: KeyName): string {
  const key = variable(name);
  if (key) return key;
  throw new TroikaError('MISSING_KEY', `${name} is not set.`, {
    next: `Set it to ${KEYS[name]}; for an MCP client, in the "env" of this server's entry.`,
  });
}

/** With it the journal is shared, and runs are queued for workers. */
export const databaseUrl = (): string | undefined => variable('AGENTIC_DATABASE_URL');

/** As written and as meant. A plain word, such as `postgres`, would be masked all over the code that a model reads. */
function passwordsIn(url: string): string[] {
  const written = [/^[^/]*\/\/[^:/]*:(.*)@/.exec(url)?.[1], /[?&]password=([^&]*)/.exec(url)?.[1]];
  return written.flatMap((text) => (text && !/^[a-z]{1,11}$/i.test(text) ? [text, percentDecoded(text)] : []));
}

/** Our own secrets, to be masked wherever they turn up. */
export function ownSecrets(): string[] {
  const valuesOf = (names: string[]): string[] => names.flatMap((name) => variable(name) ?? []);
  // The long part of such a URL is its key, which may turn up alone.
  const keysInUrls = valuesOf(KEYED_URLS).flatMap((url) => url.match(/[\w-]{20,}/g) ?? []);
  return [
    ...valuesOf([...Object.keys(KEYS), ...SECRET_URLS]),
    ...keysInUrls,
    ...valuesOf(DATABASE_URLS).flatMap(passwordsIn),
  ];
}

export function githubApiUrl(): string {
  const url = variable('GITHUB_API_URL') ?? 'https://api.github.com';
  if (URL.canParse(url) && /^https?:/i.test(url)) return url.replace(/\/+$/, '');
  throw new TroikaError('BAD_SETTING', 'GITHUB_API_URL is not a URL.', { next: 'Write it as https://HOST/api/v3.' });
}

export const statePath = (...parts: string[]): string => join(stateFolder(APP), ...parts);

export const repositoryFolder = (key: string): string => statePath('repositories', key.replaceAll(':', '_'));
