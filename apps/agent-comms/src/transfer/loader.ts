import { recountUnread } from '../delivery/unread.ts';
import type { ImportReport } from '../library/room-types.ts';
import { sizeOf } from '../messages/message.ts';
import { addAgent, findAgent } from '../presence/agents.ts';
import type { Tx } from '../storage/tables.ts';
import type { Entry, Row } from './format.ts';

const BATCH = 500;

interface Tally {
  messages: number;
  bytes: number;
  bySender: Map<string, number>;
}

type Plain = Exclude<Entry, { type: 'agents' | 'rooms' | 'members' }>;

/** Adds imported records to the store in batches, and works out every counter from them. */
export class Loader {
  readonly #tx: Tx;
  readonly #tallies = new Map<string, Tally>();
  readonly #members: Row<'members'>[] = [];
  readonly #batches = new Map<Plain['type'], Plain['row'][]>();
  readonly #totals = { rooms: 0, messages: 0 };

  constructor(tx: Tx) {
    this.#tx = tx;
  }

  hasRoom(name: string): boolean {
    return this.#tallies.has(name);
  }

  /** A room comes before all that is in it. */
  async add(entry: Entry): Promise<void> {
    if (entry.type === 'agents') return this.#addAgent(entry.row.name, entry.row.seen_at);
    if (entry.type === 'rooms') return this.#addRoom(entry.row);
    if (entry.type === 'members') return void this.#members.push(entry.row);
    if (entry.type === 'messages') this.#count(entry.row);
    const batch = this.#batches.get(entry.type) ?? [];
    this.#batches.set(entry.type, batch);
    if (batch.push(entry.row) >= BATCH) await this.#flush();
  }

  async finish(): Promise<Omit<ImportReport, 'problems'>> {
    const { db } = this.#tx;
    await this.#flush();
    const counts = new Map<string, number>();
    for (const [name, { messages, bytes }] of this.#tallies) {
      const room = await db
        .updateTable('rooms')
        .set((eb) => ({ message_count: eb('message_count', '+', messages), bytes: eb('bytes', '+', bytes) }))
        .where('name', '=', name)
        .returning('message_count')
        .executeTakeFirst();
      counts.set(name, room?.message_count ?? 0);
    }
    for (const member of this.#members) await this.#addMember(member, counts.get(member.room) ?? 0);
    return this.#totals;
  }

  async #addAgent(name: string, seenAt?: number): Promise<void> {
    if (!(await findAgent(this.#tx.db, name))) await addAgent(this.#tx, name, seenAt);
  }

  async #addRoom(room: Row<'rooms'>): Promise<void> {
    this.#tallies.set(room.name, { messages: 0, bytes: 0, bySender: new Map() });
    // An inbox comes with its agent.
    if (room.kind === 'inbox') return;
    await this.#tx.db
      .insertInto('rooms')
      .values({ ...room, message_count: 0, bytes: 0 })
      .execute();
    this.#totals.rooms++;
  }

  async #addMember(member: Row<'members'>, messageCount: number): Promise<void> {
    const { db } = this.#tx;
    await this.#addAgent(member.agent);
    const row = { ...member, sent: this.#tallies.get(member.room)?.bySender.get(member.agent) ?? 0, settled: 0 };
    row.settled = messageCount - (await recountUnread(db, row));
    await db
      .insertInto('members')
      .values(row)
      .onConflict((conflict) => conflict.columns(['room', 'agent']).doUpdateSet(row))
      .execute();
  }

  #count(message: Row<'messages'>): void {
    const tally = this.#tallies.get(message.room) as Tally;
    tally.messages++;
    tally.bytes += sizeOf(message);
    tally.bySender.set(message.sender, (tally.bySender.get(message.sender) ?? 0) + 1);
    this.#totals.messages++;
  }

  async #flush(): Promise<void> {
    for (const [table, rows] of this.#batches) await this.#tx.db.insertInto(table).values(rows).execute();
    this.#batches.clear();
  }
}
