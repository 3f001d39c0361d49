import { onlineMembers } from '../presence/agents.ts';
import type { Membership } from '../rooms/access.ts';
import type { Tx } from '../storage/tables.ts';
import { coveredBy, type Interest, readBacklog } from './backlog.ts';

export interface Stalemate {
  agents: string[];
  /** The same for as long as nobody comes, goes or writes. */
  key: string;
}

/**
 * Whether every other online member of the waiter's rooms is waiting too, with nothing on its way to them.
 * One with the key `known` is not looked into again, since that reads the backlog of each of them.
 */
export async function findStalemate(
  tx: Tx,
  interest: Interest,
  rooms: Membership[],
  known?: string,
): Promise<Stalemate | undefined> {
  const { db } = tx;
  const own = db
    .selectFrom('members')
    .select('room')
    .where('agent', '=', interest.agentName)
    .where('left_at', 'is', null);
  const others = await onlineMembers(tx)
    .select(['agents.name', 'agents.waiting'])
    .distinct()
    .where('members.room', 'in', interest.roomName === undefined ? own : [interest.roomName])
    .where('agents.name', '!=', interest.agentName)
    .orderBy('agents.name')
    .execute();
  if (others.length === 0 || others.some((other) => other.waiting === null)) return undefined;
  const agents = others.map((other) => other.name);
  const key = `${agents} ${rooms.reduce((sum, room) => sum + room.message_count, 0)}`;
  if (key === known) return undefined;
  for (const other of others) {
    const theirs: Interest = JSON.parse(String(other.waiting));
    if ((await readBacklog(db, await coveredBy(db, theirs), theirs, 1)).parcels.length > 0) return undefined;
  }
  return { agents, key };
}
