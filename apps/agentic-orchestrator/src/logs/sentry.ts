import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import { basename, sep } from 'node:path';
import {
  createEventEnvelope,
  createStackParser,
  type Event,
  getEnvelopeEndpointWithUrlEncodedAuth,
  makeDsn,
  type StackFrame,
  serializeEnvelope,
} from '@sentry/core';
import { nodeStackLineParser } from '@sentry/core/server';
import { clip } from '@troika-mcp/core/validation';
import manifest from '../../package.json' with { type: 'json' };
import type { Failure } from '../run/events.ts';
import { APP, statePath, variable } from '../settings/environment.ts';
import type { Fields } from './log.ts';

const TIMEOUT_MS = 3000;
const MESSAGE_LIMIT = 8000;
/** Checked here first, since Sentry's own parser prints a DSN that it cannot read. */
const DSN = /^https?:\/\/\w+(?::\w*)?@[\w.-]+(?::\d+)?\/(?:\S+\/)?\d+$/;

const parseStack = createStackParser(nodeStackLineParser());

const withoutFolders = (text: string): string =>
  text.replaceAll(statePath(), '[state]').replaceAll(`${homedir()}${sep}`, `~${sep}`);

/** Where the first cause was thrown. Its message is left out, as are the folders of this machine. */
function framesOf(error: unknown): StackFrame[] {
  if (!(error instanceof Error)) return [];
  if (error.cause instanceof Error) return framesOf(error.cause);
  return parseStack((error.stack ?? '').replace(error.message, '')).map((frame) => {
    const { filename = '', function: name, lineno, colno } = frame;
    return { filename: basename(filename), function: name, lineno, colno };
  });
}

/** Built by hand: no client collects the host's name, its environment or its requests. */
function eventOf({ code, message, error }: Failure, tags: Fields): Event {
  const exception = {
    type: code,
    value: clip(withoutFolders(message), MESSAGE_LIMIT),
    stacktrace: { frames: framesOf(error) },
  };
  return {
    event_id: randomUUID().replaceAll('-', ''),
    timestamp: Date.now() / 1000,
    platform: 'node',
    level: 'error',
    release: `${APP}@${manifest.version}`,
    environment: variable('SENTRY_ENVIRONMENT'),
    tags: { ...tags, code },
    exception: { values: [exception] },
  };
}

/** Tries once, briefly. Gives what went wrong, if anything did. */
export async function sendToSentry(setting: string, failure: Failure, tags: Fields): Promise<string | undefined> {
  const dsn = DSN.test(setting) && makeDsn(setting);
  if (!dsn) return 'SENTRY_DSN is not of the form https://KEY@HOST/PROJECT.';
  const response = await fetch(getEnvelopeEndpointWithUrlEncodedAuth(dsn), {
    method: 'POST',
    headers: { 'content-type': 'application/x-sentry-envelope' },
    body: serializeEnvelope(createEventEnvelope(eventOf(failure, tags), dsn)),
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => undefined);
  await response?.body?.cancel().catch(() => {});
  if (!response) return 'Sentry could not be reached.';
  return response.ok ? undefined : `Sentry answered ${response.status}.`;
}
