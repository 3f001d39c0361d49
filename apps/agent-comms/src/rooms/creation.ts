import { RoomAlreadyExistsError, ValidationError } from '../library/errors.ts';
import type * as Request from '../library/requests.ts';
import type { RoomResult } from '../library/room-types.ts';
import type { Tx } from '../storage/tables.ts';
import { roomExists } from './access.ts';

export async function createRoom({ db, now }: Tx, request: Request.Creation): Promise<RoomResult> {
  const { roomName, agentName, description, inviteOnly, maxMembers } = request;
  if (await roomExists(db, roomName)) throw new RoomAlreadyExistsError(roomName);
  if (inviteOnly) {
    if (!agentName) throw new ValidationError('An invite-only room needs a first invitee.', 'Pass your agentName.');
    await db.insertInto('invitations').values({ room: roomName, agent: agentName }).execute();
  }
  const settings = { kind: inviteOnly ? 'private' : 'open', description, max_members: maxMembers } as const;
  await db
    .insertInto('rooms')
    .values({ name: roomName, ...settings, created_at: now, message_count: 0, bytes: 0 })
    .execute();
  return { success: true, roomName, message: `Room '${roomName}' created successfully` };
}
