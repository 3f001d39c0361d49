import { prepared, type Slots } from '@troika-mcp/store';
import type { SelectQueryBuilder } from 'kysely';
import { startingAt } from '../delivery/progress.ts';
import { type AgentRow, type Db, inboxOf, type Tables, type Tx } from '../storage/tables.ts';

export const HEARTBEAT_MS = 8000;
/** Three heartbeats. Closing ends the lease at once. */
export const LEASE_MS = 25_000;

export const isOnline = (agent: Pick<AgentRow, 'session' | 'seen_at'>, now: number): boolean =>
  agent.session !== null && agent.seen_at > now - LEASE_MS;

const agentNamed = prepared((db: Db, { name }: Slots<{ name: string }>) =>
  db.selectFrom('agents').selectAll().where('name', '=', name),
);

export async function findAgent(db: Db, name: string): Promise<AgentRow | undefined> {
  return (await agentNamed(db, { name }))[0];
}

/** Makes a name known, offline and with an empty inbox. */
export async function addAgent({ db, now }: Tx, name: string, seenAt: number = now): Promise<void> {
  const room = inboxOf(name);
  await Promise.all([
    db.insertInto('agents').values({ name, seen_at: seenAt }).execute(),
    // Undated, so that a restored store exports the same records.
    db.insertInto('rooms').values({ name: room, kind: 'inbox', created_at: 0, message_count: 0, bytes: 0 }).execute(),
    db
      .insertInto('members')
      .values({ room, agent: name, joined_at: now, sent: 0, ...startingAt(0, 0) })
      .execute(),
  ]);
}

/** The online members of rooms, once for each room that they are in. */
export function onlineMembers({ db, now }: Tx): OnlineMembers {
  return db
    .selectFrom('members')
    .innerJoin('agents', 'agents.name', 'members.agent')
    .where('members.left_at', 'is', null)
    .where('agents.session', 'is not', null)
    .where('agents.seen_at', '>', now - LEASE_MS);
}

type OnlineMembers = SelectQueryBuilder<Tables, 'members' | 'agents', object>;
