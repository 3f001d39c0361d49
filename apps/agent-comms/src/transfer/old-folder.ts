import { startingAt } from '../delivery/progress.ts';
import { ValidationError } from '../library/errors.ts';
import type { ImportReport } from '../library/room-types.ts';
import { mentionKey, mentionsIn } from '../messages/mentions.ts';
import { seqSpelledBy } from '../messages/message.ts';
import { holdsOldFiles } from '../storage/database.ts';
import type { Step } from '../storage/steps.ts';
import type { MessageRow } from '../storage/tables.ts';
import type { Entry } from './format.ts';
import { load } from './load.ts';
import { OldFiles, type OldMessage, type OldReadMark, type OldUser } from './old-files.ts';

/** "b is waiting for new messages" and the like, which the old server posted around each wait. */
const isWaitRecord = ({ agentName, metadata }: OldMessage): boolean =>
  agentName === 'system' && metadata?.type === 'system';

function toRow(old: OldMessage, room: string, seq: number): MessageRow {
  return {
    seq,
    room,
    sender: old.agentName,
    recipient: null,
    body: old.message,
    metadata: old.metadata ? JSON.stringify(old.metadata) : null,
    sent_at: old.timestamp,
    reply_to: null,
    thread: null,
    client_id: null,
    former_id: seqSpelledBy(old.id) === undefined ? old.id : null,
  };
}

/** Finds, as a room's messages go by, where one member entered and how far it had read. */
class Reader {
  readonly user: OldUser;
  readonly #mark: OldReadMark | undefined;
  enteredAt: number;
  #byId: number | undefined;
  #byTime: number;

  constructor(user: OldUser, mark: OldReadMark | undefined, seq: number) {
    this.user = user;
    this.#mark = mark;
    this.enteredAt = seq;
    this.#byTime = seq;
  }

  get readUpTo(): number {
    return Math.max(this.enteredAt, this.#byId ?? this.#byTime);
  }

  pass({ id, timestamp }: OldMessage, seq: number): void {
    if (timestamp < this.user.joinedAt) this.enteredAt = seq;
    if (timestamp <= (this.#mark?.lastReadTimestamp ?? -Infinity)) this.#byTime = seq;
    if (id === this.#mark?.lastReadMessageId) this.#byId = seq;
  }
}

/** A room's messages, numbered on from `first`, and its members. Returns the last number used. */
async function* contentsOf(files: OldFiles, room: string, first: number): AsyncGenerator<Entry, number> {
  const marks = files.readMarks(room);
  const readers = [...files.users(room)].map(
    ([agent, user]) => [agent, new Reader(user, marks.get(agent), first)] as const,
  );
  let seq = first;
  for await (const message of files.messages(room)) {
    if (!isWaitRecord(message)) {
      yield { type: 'messages', row: toRow(message, room, ++seq) };
      for (const agent of new Set(mentionsIn(message.message).map(mentionKey))) {
        yield { type: 'mentions', row: { room, agent, seq } };
      }
    }
    for (const [, reader] of readers) reader.pass(message, seq);
  }
  for (const [agent, { user, enteredAt, readUpTo }] of readers) {
    const profile = user.profile ? JSON.stringify(user.profile) : null;
    // There, only leaving made a member offline.
    const stay = { joined_at: user.joinedAt, left_at: user.status === 'offline' ? user.joinedAt : null };
    const row = { room, agent, profile, ...stay, ...startingAt(enteredAt, 0), read_seq: readUpTo };
    yield { type: 'members', row };
  }
  return seq;
}

/** Imports a data folder of agent-communication-mcp, without changing it. */
export async function importFolder(step: Step, folder: string): Promise<ImportReport> {
  if (!holdsOldFiles(folder)) {
    throw new ValidationError(
      `${folder} holds neither rooms.json nor rooms/.`,
      'Name a data folder or an export file.',
    );
  }
  const { now, taken } = await step(async ({ db, now }) => {
    const rooms = await db.selectFrom('rooms').select('name').where('kind', '!=', 'importing').execute();
    return { now, taken: new Set(rooms.map((room) => room.name)) };
  });
  let problems: string[] = [];
  async function* entries(): AsyncGenerator<Entry> {
    const files = new OldFiles(folder);
    problems = files.problems;
    let seq = 0;
    for (const [name, { description = null, createdAt = now }] of files.rooms()) {
      if (taken.has(name)) {
        problems.push(`Room '${name}' was skipped: the store already has a room of that name.`);
        continue;
      }
      yield { type: 'rooms', row: { name, kind: 'open', description, max_members: null, created_at: createdAt } };
      seq = yield* contentsOf(files, name, seq);
    }
  }
  const counts = await load(step, { lastSeq: 0, entries });
  return { ...counts, problems };
}
