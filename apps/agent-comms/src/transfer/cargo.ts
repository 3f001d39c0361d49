import { asReturned } from '../delivery/progress.ts';
import { recountUnread, unreadSeqs } from '../delivery/unread.ts';
import { sizeOf } from '../messages/message.ts';
import { addAgent, findAgent } from '../presence/agents.ts';
import { findMembership } from '../rooms/access.ts';
import { insertRows } from '../storage/bulk-insert.ts';
import type { Step } from '../storage/steps.ts';
import type { Db, MemberRow, Tx } from '../storage/tables.ts';
import type { Entry, Row, Table } from './format.ts';

interface Tally {
  messages: number;
  bytes: number;
  bySender: Map<string, number>;
}

const rowsOf = <Name extends Table>(entries: Entry[], table: Name): Row<Name>[] =>
  entries.filter((entry) => entry.type === table).map((entry) => entry.row as Row<Name>);

/** Inserts those of the entries that are stored as they come. */
export async function insertAll(tx: Tx, entries: Entry[]): Promise<void> {
  for (const table of ['invitations', 'messages', 'mentions', 'events', 'claims'] as const) {
    await insertRows(tx, table, rowsOf(entries, table));
  }
}

async function knowAgent(tx: Tx, name: string, seenAt?: number): Promise<void> {
  if (!(await findAgent(tx.db, name))) await addAgent(tx, name, seenAt);
}

/** What an import keeps for its last transaction: all that others would see, and the counts of the rest. */
export class Cargo {
  messages = 0;
  readonly #kept: Entry[] = [];
  readonly #tallies = new Map<string, Tally>();
  readonly #members: { row: MemberRow; unread: number }[] = [];
  readonly #offset: number;
  readonly #lastSeq: number;

  /** The imported seqs follow `offset`, up to `lastSeq`. */
  constructor(offset: number, lastSeq: number) {
    this.#offset = offset;
    this.#lastSeq = lastSeq;
  }

  keep(entry: Entry): void {
    this.#kept.push(entry);
  }

  count({ type, row }: Entry): void {
    if (type !== 'messages') return;
    const tally = this.#tallies.get(row.room) ?? { messages: 0, bytes: 0, bySender: new Map() };
    this.#tallies.set(row.room, tally);
    tally.messages++;
    tally.bytes += sizeOf(row);
    tally.bySender.set(row.sender, (tally.bySender.get(row.sender) ?? 0) + 1);
    this.messages++;
  }

  /** Once the messages are stored. Each member takes a step, since it may have a whole room to read. */
  async countUnread(step: Step): Promise<void> {
    for (const member of rowsOf(this.#kept, 'members')) {
      const sent = this.#tallies.get(member.room)?.bySender.get(member.agent) ?? 0;
      const row = { ...member, sent, settled: 0 };
      this.#members.push({ row, unread: await step(({ db }) => recountUnread(db, row, this.#lastSeq)) });
    }
  }

  async unload(tx: Tx): Promise<void> {
    const { db } = tx;
    for (const { name, seen_at } of rowsOf(this.#kept, 'agents')) await knowAgent(tx, name, seen_at);
    await insertAll(tx, this.#kept);
    for (const { row, unread } of this.#members) await this.#addMember(tx, row, unread);
    for (const { name, kind } of rowsOf(this.#kept, 'rooms')) {
      const { messages = 0, bytes = 0 } = this.#tallies.get(name) ?? {};
      await db
        .updateTable('rooms')
        .set((eb) => ({ kind, message_count: eb('message_count', '+', messages), bytes: eb('bytes', '+', bytes) }))
        .where('name', '=', name)
        .execute();
    }
  }

  async #addMember(tx: Tx, imported: MemberRow, unread: number): Promise<void> {
    const { db } = tx;
    await knowAgent(tx, imported.agent);
    const local = await findMembership(db, imported.agent, imported.room);
    const settled = (local?.settled ?? 0) + (this.#tallies.get(imported.room)?.messages ?? 0) - unread;
    const row = { ...imported, ...(local && (await this.#merged(db, local, imported))), settled };
    await db
      .insertInto('members')
      .values(row)
      .onConflict((conflict) => conflict.columns(['room', 'agent']).doUpdateSet(row))
      .execute();
  }

  /** Only an inbox can be there already. It takes the later mark, and lists the unread messages behind that. */
  async #merged(db: Db, local: MemberRow, imported: MemberRow): Promise<Partial<MemberRow>> {
    const later = db.selectFrom('messages').where('room', '=', local.room).where('seq', '>', this.#lastSeq);
    // A wait may be handing over a message that was sent meanwhile, and will then move the mark past all of the import.
    const overtaken = await later.select('seq').limit(1).executeTakeFirst();
    const read_seq = Math.max(local.read_seq, overtaken ? this.#lastSeq : imported.read_seq);
    const unread = [
      ...(await unreadSeqs(db, local, Math.min(read_seq, this.#offset))),
      ...(await unreadSeqs(db, imported, Math.min(read_seq, this.#lastSeq))),
    ];
    return { start_seq: local.start_seq, read_seq, returned: asReturned(unread) };
  }
}
