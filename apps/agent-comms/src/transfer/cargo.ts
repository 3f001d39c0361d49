import { asReturned } from '../delivery/progress.ts';
import { recountUnread, unreadRows } from '../delivery/unread.ts';
import { sizeOf } from '../messages/message.ts';
import { addAgent, findAgent } from '../presence/agents.ts';
import { findMembership, findRoom } from '../rooms/access.ts';
import { END } from '../storage/counter.ts';
import type { Db, MemberRow, Tx } from '../storage/tables.ts';
import type { Entry, Row, Table } from './format.ts';

/** Far below either database's limit on the variables of one statement. */
const ROWS_PER_INSERT = 500;

interface Tally {
  messages: number;
  bytes: number;
  bySender: Map<string, number>;
}

const rowsOf = <Name extends Table>(entries: Entry[], table: Name): Row<Name>[] =>
  entries.filter((entry) => entry.type === table).map((entry) => entry.row as Row<Name>);

/** Inserts those of the entries that are stored as they come. */
export async function insertAll(db: Db, entries: Entry[]): Promise<void> {
  for (const table of ['invitations', 'messages', 'mentions', 'events', 'claims'] as const) {
    const rows = rowsOf(entries, table);
    while (rows.length > 0) await db.insertInto(table).values(rows.splice(0, ROWS_PER_INSERT)).execute();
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
  readonly #isImported: (seq: number) => boolean;

  /** The imported seqs follow `offset`, up to `lastSeq`. */
  constructor(offset: number, lastSeq: number) {
    this.#isImported = (seq) => seq > offset && seq <= lastSeq;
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

  async unload(tx: Tx): Promise<void> {
    const { db } = tx;
    for (const { name, seen_at } of rowsOf(this.#kept, 'agents')) await knowAgent(tx, name, seen_at);
    await insertAll(db, this.#kept);
    for (const { name, kind } of rowsOf(this.#kept, 'rooms')) {
      const { messages = 0, bytes = 0 } = this.#tallies.get(name) ?? {};
      await db
        .updateTable('rooms')
        .set((eb) => ({ kind, message_count: eb('message_count', '+', messages), bytes: eb('bytes', '+', bytes) }))
        .where('name', '=', name)
        .execute();
    }
    for (const member of rowsOf(this.#kept, 'members')) await this.#addMember(tx, member);
  }

  async #addMember(tx: Tx, member: Row<'members'>): Promise<void> {
    const { db } = tx;
    await knowAgent(tx, member.agent);
    const sent = this.#tallies.get(member.room)?.bySender.get(member.agent) ?? 0;
    const row = await this.#merged(db, { ...member, sent, settled: 0 });
    row.settled = ((await findRoom(db, row.room))?.message_count ?? 0) - (await recountUnread(db, row));
    await db
      .insertInto('members')
      .values(row)
      .onConflict((conflict) => conflict.columns(['room', 'agent']).doUpdateSet(row))
      .execute();
  }

  /** Only an inbox can be there already. It takes the later mark, and lists the unread messages behind that. */
  async #merged(db: Db, imported: MemberRow): Promise<MemberRow> {
    const local = await findMembership(db, imported.agent, imported.room);
    if (!local) return imported;
    const read_seq = Math.max(local.read_seq, imported.read_seq);
    const behind = async (member: MemberRow): Promise<number[]> =>
      (await unreadRows(db, member, false, { before: read_seq + 1, limit: END })).map(({ seq }) => seq);
    const unread = [
      ...(await behind(local)).filter((seq) => !this.#isImported(seq)),
      ...(await behind(imported)).filter(this.#isImported),
    ];
    return { ...imported, start_seq: local.start_seq, read_seq, returned: asReturned(unread) };
  }
}
