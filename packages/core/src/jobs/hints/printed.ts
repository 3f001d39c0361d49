import type { Digest } from '../../process/index.ts';
import { clip } from '../../validation/index.ts';
import type { JobRecord } from '../record.ts';

const LAST_LINES = 30;
const WAITING_FOR_LOCK = /waiting (?:for|to acquire) .{0,40}lock|could not get lock|timeout waiting to lock/i;
const NETWORK_ERROR =
  /ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ECONNRESET|ECONNREFUSED|(?:could not|couldn't) resolve (?:host|proxy)|failure in name resolution|spurious network error|network is unreachable|connection (?:timed out|refused|reset)|failed to connect to/i;

const OFFLINE_SWITCH = new Map([
  ...['cargo', 'npm', 'pnpm', 'yarn', 'gradle', 'gradlew', 'mvn', 'uv'].map((name) => [name, '--offline'] as const),
  ['pip', '--no-index'],
  ['go', 'GOPROXY=off'],
]);

export const programOf = ({ detail }: JobRecord): string =>
  detail
    .split(' ', 1)
    .join('')
    .replace(/.*[\\/]/, '');

/** What a job's own output says about why it is slow. */
export function printedHints(record: JobRecord, { head, tail }: Digest): (string | undefined)[] {
  const lines = [...head, ...tail].slice(-LAST_LINES).map((line) => clip(line.trim(), 200));
  // A lock that it waited for earlier is no longer what holds it up.
  const lock = lines.slice(-2).findLast((line) => WAITING_FOR_LOCK.test(line));
  const network = lines.findLast((line) => NETWORK_ERROR.test(line));
  const offline = OFFLINE_SWITCH.get(programOf(record));
  const remedy = `run it offline${offline ? ` (${offline})` : ' (often --offline)'} if what it needs is cached`;
  return [
    lock && `${record.id} is waiting for a lock that another process holds: "${lock}".`,
    network && `${record.id} reports a network error: "${network}". Check the connection, or ${remedy}.`,
  ];
}
