import { join } from 'node:path';
import { stateFolder, TroikaError } from '@troika-mcp/core/validation';

export const APP = 'agentic-orchestrator';

const KEYS = {
  GITHUB_TOKEN: 'a token that can write contents, issues and pull requests',
  ANTHROPIC_API_KEY: 'an Anthropic API key',
};
export type KeyName = keyof typeof KEYS;

export const SECRET_URLS = ['AGENTIC_WEBHOOK_URL', 'SENTRY_DSN', 'AGENT_COMM_DATABASE_URL'];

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

/** Our own secrets, to be masked wherever they turn up. */
export function ownSecrets(): string[] {
  const urls = SECRET_URLS.flatMap((name) => variable(name) ?? []);
  // The long part of such a URL is its key, which may turn up alone.
  const keysInUrls = urls.flatMap((url) => url.match(/[\w-]{20,}/g) ?? []);
  return [...Object.keys(KEYS).flatMap((name) => variable(name) ?? []), ...urls, ...keysInUrls];
}

export function githubApiUrl(): string {
  const url = variable('GITHUB_API_URL') ?? 'https://api.github.com';
  if (URL.canParse(url) && /^https?:/i.test(url)) return url.replace(/\/+$/, '');
  throw new TroikaError('BAD_SETTING', 'GITHUB_API_URL is not a URL.', { next: 'Write it as https://HOST/api/v3.' });
}

export const statePath = (...parts: string[]): string => join(stateFolder(APP), ...parts);
