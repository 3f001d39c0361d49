import { prepared, type Slots } from '@troika-mcp/store';
import type { Db } from '../storage/tables.ts';
import { EVERYONE, mentionKey, mentionsIn } from './mentions.ts';

export interface Addressees {
  /** Whom the message mentions, with `@all` spelt out. */
  keys: string[];
  /** The mentioned names that no member has, as they are written. */
  absent: string[];
}

export const NOBODY: Addressees = { keys: [], absent: [] };

const membersOf = prepared((db: Db, { room }: Slots<{ room: string }>) =>
  db.selectFrom('members').select('agent').where('room', '=', room).where('left_at', 'is', null),
);

export async function addresseesOf(db: Db, room: string, sender: string, body: string): Promise<Addressees> {
  const written = mentionsIn(body);
  if (written.length === 0) return NOBODY;
  const members = (await membersOf(db, { room })).map(({ agent }) => agent);
  const named = written.map(mentionKey);
  const everyone = named.includes(EVERYONE) ? members.filter((agent) => agent !== sender).map(mentionKey) : [];
  const known = new Set([EVERYONE, ...members.map(mentionKey)]);
  return {
    keys: [...new Set([...named, ...everyone])],
    absent: written.filter((name) => !known.has(mentionKey(name))),
  };
}
