import { prepared, type Slots } from '@troika-mcp/store';
import type { Database } from '../storage/database.ts';
import type { Db, Job, MemberRow, Progress } from '../storage/tables.ts';
import type { Parcel } from './progress.ts';

type Key = Pick<MemberRow, 'room' | 'agent'>;

const findMember = prepared((db: Db, { room, agent }: Slots<Key>) =>
  db.selectFrom('members').selectAll().where('room', '=', room).where('agent', '=', agent),
);

const saveProgress = prepared((db: Db, row: Slots<Key & Progress>) => {
  const { room, agent, read_seq, mention_seq, event_seq, returned, settled } = row;
  return db
    .updateTable('members')
    .set({ read_seq, mention_seq, event_seq, returned, settled })
    .where('room', '=', room)
    .where('agent', '=', agent);
});

/** The job of moving an agent's marks by `rule`. */
export function marking(
  agent: string,
  parcels: Parcel[],
  rule: (old: Progress, parcel: Parcel) => Progress,
): Job<void> {
  return async ({ db }) => {
    for (const parcel of parcels) {
      const [member] = await findMember(db, { room: parcel.room, agent });
      if (member) await saveProgress(db, { room: parcel.room, agent, ...rule(member, parcel) });
    }
  };
}

/** Keeps one agent's waits in this process from reading its marks while an earlier wait has yet to move them. */
export class Ledger {
  readonly #database: Database;
  #lastTurn: Promise<void> = Promise.resolve();
  #unsaved: Job<void>[] = [];

  constructor(database: Database) {
    this.#database = database;
  }

  /** Resolves when it is the caller's turn, to the function that ends it. */
  takeTurn(): Promise<() => void> {
    const earlier = this.#lastTurn;
    return new Promise((begin) => {
      this.#lastTurn = new Promise((end) => void earlier.then(() => begin(end)));
    });
  }

  /** What fails to be saved is tried again by the next call, so an outage neither repeats nor drops a message. */
  async save(...jobs: Job<void>[]): Promise<void> {
    this.#unsaved.push(...jobs);
    const due = [...this.#unsaved];
    if (due.length === 0) return;
    await this.#database.write(async (tx) => {
      for (const job of due) await job(tx);
    }, false);
    this.#unsaved = this.#unsaved.filter((job) => !due.includes(job));
  }
}
