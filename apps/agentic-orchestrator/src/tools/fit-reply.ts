import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { clip, REPLY_LIMIT } from '@troika-mcp/core/validation';
import { removeIdle } from '../confinement/remove-idle.ts';
import { KEPT_DAYS } from '../run/retention.ts';

/** Leaves room for the job's headline. */
const ROOM = REPLY_LIMIT - 800;

function shortened(data: object, items: number): string {
  return JSON.stringify(data, (_key, value: unknown) => {
    if (typeof value === 'string') return clip(value, Math.max(300, items * 40));
    return Array.isArray(value) ? value.slice(0, items) : value;
  });
}

/** `data` as JSON that fits a reply. If lists and texts must be cut for that, the whole of it is written to `path`. */
export async function fitReply(data: object, path: string): Promise<string> {
  const whole = JSON.stringify(data);
  if (whole.length <= ROOM) return whole;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await removeIdle(dirname(path), KEPT_DAYS);
  await writeFile(path, JSON.stringify(data, null, 2));
  for (let items = 100; ; items = Math.floor(items * 0.8)) {
    const json = shortened({ shortened: true, full_result: path, ...data }, items);
    if (json.length <= ROOM || items === 0) return json;
  }
}
