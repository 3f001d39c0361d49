import { prepared, type Slots } from '@troika-mcp/store';
import { ClaimConflictError } from '../library/errors.ts';
import type * as Request from '../library/requests.ts';
import type { Claim, ClaimResult, ReleaseResult } from '../library/room-types.ts';
import { requireMembership, requireRoom } from '../rooms/access.ts';
import { type ClaimRow, type Db, isoTime, type Tx } from '../storage/tables.ts';
import { enclosingKeys, keyAfter, type Resource, toResource } from './resource.ts';

const saveClaim = prepared((db: Db, { room, key, resource, agent, note, expires_at }: Slots<ClaimRow>) =>
  db
    .insertInto('claims')
    .values({ room, key, resource, agent, note, expires_at })
    .onConflict((conflict) => conflict.columns(['room', 'key']).doUpdateSet({ resource, note, expires_at })),
);

function toClaim({ resource, agent, expires_at, note }: ClaimRow): Claim {
  return { resource, agentName: agent, expiresAt: isoTime(expires_at), ...(note !== null && { note }) };
}

async function dropExpired({ db, now }: Tx): Promise<void> {
  await db.deleteFrom('claims').where('expires_at', '<=', now).execute();
}

async function refuseOverlap(db: Db, { roomName, agentName }: Request.Member, { name, key }: Resource): Promise<void> {
  const others = db
    .selectFrom('claims')
    .selectAll()
    .where('room', '=', roomName)
    .where('agent', '!=', agentName)
    .limit(1);
  const [around, inside] = await Promise.all([
    others.where('key', 'in', enclosingKeys(key)).executeTakeFirst(),
    others.where('key', '>', key).where('key', '<', keyAfter(key)).executeTakeFirst(),
  ]);
  const held = around ?? inside;
  if (held) throw new ClaimConflictError(name, toClaim(held));
}

export async function claim(tx: Tx, request: Request.Claim, workspace: string | undefined): Promise<ClaimResult> {
  const { db, now } = tx;
  const { room, agent } = await requireMembership(db, request);
  const resources = request.resources.map((written) => toResource(written, workspace));
  const lease = { room, agent, note: request.note ?? null, expires_at: now + request.ttl * 1000 };
  await dropExpired(tx);
  for (const resource of resources) {
    await refuseOverlap(db, request, resource);
    await saveClaim(db, { ...lease, key: resource.key, resource: resource.name });
  }
  const names = resources.map((resource) => resource.name);
  return { success: true, roomName: room, resources: names, expiresAt: isoTime(lease.expires_at) };
}

export async function release(tx: Tx, request: Request.Release, workspace: string | undefined): Promise<ReleaseResult> {
  const { room, agent } = await requireMembership(tx.db, request);
  const resources = (request.resources ?? ['.']).map((written) => toResource(written, workspace));
  const own = tx.db.deleteFrom('claims').where('room', '=', room).where('agent', '=', agent).returning('key');
  await dropExpired(tx);
  const released: string[] = [];
  for (const { key } of resources) {
    for (const row of await own.where('key', '>=', key).where('key', '<', keyAfter(key)).execute())
      released.push(row.key);
  }
  const missed = request.resources ? resources.filter(({ key }) => !released.some((gone) => gone.startsWith(key))) : [];
  const notHeld = missed.map((resource) => resource.name);
  return { success: true, roomName: room, releasedCount: released.length, ...(notHeld.length > 0 && { notHeld }) };
}

export async function listClaims({ db, now }: Tx, request: Request.Room): Promise<Claim[]> {
  const { name } = await requireRoom(db, request);
  const live = db.selectFrom('claims').selectAll().where('room', '=', name).where('expires_at', '>', now);
  return (await live.orderBy('key').execute()).map(toClaim);
}
