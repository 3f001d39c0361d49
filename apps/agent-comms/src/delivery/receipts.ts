import type { Receipts } from '../library/message-types.ts';
import type * as Request from '../library/requests.ts';
import { idOf, requireMessage } from '../messages/message.ts';
import type { Tx } from '../storage/tables.ts';
import { hasReceived } from './progress.ts';

/** Who, of those in the room when the message was sent, has had it from a wait. */
export async function receiptsFor({ db }: Tx, { messageId, agentName }: Request.Receipts): Promise<Receipts> {
  const message = await requireMessage(db, messageId, agentName);
  const { room, seq, sender } = message;
  const audience = await db
    .selectFrom('members')
    .selectAll()
    .select((eb) => {
      const mentions = eb.selectFrom('mentions').select('seq').where('room', '=', room).where('seq', '=', seq);
      return eb
        .exists(mentions.where('mentions.agent', '=', eb.fn<string>('lower', ['members.agent'])))
        .as('mentioned');
    })
    .where('room', '=', room)
    .where('start_seq', '<', seq)
    .where('agent', '!=', sender)
    .orderBy('agent')
    .execute();
  const receipts: Receipts = { messageId: idOf(message), receivedBy: [], pendingFor: [] };
  for (const member of audience) {
    if (hasReceived(member, { seq, mentionsMember: Boolean(member.mentioned) })) receipts.receivedBy.push(member.agent);
    else if (member.left_at === null) receipts.pendingFor.push(member.agent);
  }
  return receipts;
}
