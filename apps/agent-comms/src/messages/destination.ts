import { nearestName } from '@troika-mcp/core/validation';
import { ValidationError } from '../library/errors.ts';
import type * as Request from '../library/requests.ts';
import { findAgent } from '../presence/agents.ts';
import { type Membership, requireMembership } from '../rooms/access.ts';
import { type Db, inboxOf, type MessageRow } from '../storage/tables.ts';

const LISTED_AGENTS = 50;

export interface Destination {
  room: string;
  recipient: string | null;
  /** The sender's, unless the message is direct. */
  membership?: Membership;
}

async function unknownRecipient(db: Db, to: string): Promise<ValidationError> {
  const names = (await db.selectFrom('agents').select('name').orderBy('seen_at', 'desc').execute()).map(
    ({ name }) => name,
  );
  const nearest = nearestName(to, names);
  const more = names.length > LISTED_AGENTS ? ` and ${names.length - LISTED_AGENTS} more` : '';
  const known = `Known: ${names.slice(0, LISTED_AGENTS).sort().join(', ')}${more}.`;
  return new ValidationError(`No agent is named '${to}'.`, nearest ? `Did you mean "${nearest}"? ${known}` : known);
}

async function direct(db: Db, sender: string, to: string): Promise<Destination> {
  if (to === sender) throw new ValidationError('A direct message cannot go to its sender.');
  if (!(await findAgent(db, to))) throw await unknownRecipient(db, to);
  return { room: inboxOf(to), recipient: to };
}

/** Where a message goes: to `to`, else to its room, else to where the message that it answers came from. */
export async function destinationOf(
  db: Db,
  request: Request.Send,
  parent: MessageRow | undefined,
): Promise<Destination> {
  const { agentName, to } = request;
  if (to !== undefined) return direct(db, agentName, to);
  // An answer to a direct message stays direct, even from a sender who names its room out of habit.
  if (parent?.recipient) return direct(db, agentName, parent.sender === agentName ? parent.recipient : parent.sender);
  const roomName = request.roomName ?? parent?.room;
  if (roomName === undefined) throw new ValidationError('"roomName" is required.', 'For a direct message, pass "to".');
  if (parent && parent.room !== roomName) {
    throw new ValidationError(`Message ${request.replyTo} is in room '${parent.room}'.`, 'Reply to it there.');
  }
  return { room: roomName, recipient: null, membership: await requireMembership(db, { agentName, roomName }) };
}
