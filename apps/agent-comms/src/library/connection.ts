import { setMaxListeners } from 'node:events';
import type * as z from 'zod';
import { Mailbox } from '../delivery/mailbox.ts';
import { unreadFor } from '../delivery/unread.ts';
import { Session } from '../presence/session.ts';
import { enterRoom } from '../rooms/membership.ts';
import type { Database } from '../storage/database.ts';
import type { Step } from '../storage/steps.ts';
import type { Job, Tx } from '../storage/tables.ts';
import { StorageError } from './errors.ts';
import type { AgentUnread, Handover } from './message-types.ts';
import * as requests from './requests.ts';
import type { RoomResult } from './room-types.ts';
import { check, name } from './values.ts';

type Operation<Request, Result> = (tx: Tx, request: Request) => Promise<Result>;
type Viewed = { agentName?: string | undefined; signal?: AbortSignal | undefined };

/** A write can wait long for its turn. One whose caller has given up by then is not made. */
const unlessAborted =
  <Result>({ signal }: Viewed, job: Job<Result>): Job<Result> =>
  async (tx) => {
    signal?.throwIfAborted();
    return job(tx);
  };

/** One process's use of the store: it checks each request, and runs it in a transaction under the right name. */
export class Connection {
  readonly database: Database;
  readonly session: Session;
  readonly #mailboxes = new Map<string, Mailbox>();
  readonly #closer = new AbortController();

  constructor(database: Database) {
    this.database = database;
    this.session = new Session(database);
    setMaxListeners(Infinity, this.closing);
  }

  get closing(): AbortSignal {
    return this.#closer.signal;
  }

  async read<R extends Viewed, T>(schema: z.ZodType<R>, input: unknown, operation: Operation<R, T>): Promise<T> {
    const request = check(schema, input);
    return this.database.read(this.session.asViewer(request.agentName, (tx) => operation(tx, request)));
  }

  /** A write that needs no name, and takes none. */
  async change<R extends Viewed, T>(schema: z.ZodType<R>, input: unknown, operation: Operation<R, T>): Promise<T> {
    const request = check(schema, input);
    return this.database.write(
      unlessAborted(
        request,
        this.session.asViewer(request.agentName, (tx) => operation(tx, request)),
      ),
    );
  }

  /** A change that may be too large for one transaction. */
  async changeInSteps<R extends Viewed, T>(
    schema: z.ZodType<R>,
    input: unknown,
    task: (step: Step, request: R) => Promise<T>,
  ): Promise<T> {
    const request = check(schema, input);
    const step = this.database.inSteps();
    return task((job) => step(unlessAborted(request, this.session.asViewer(request.agentName, job))), request);
  }

  async act<R extends Viewed & { agentName: string }, T>(
    schema: z.ZodType<R>,
    input: unknown,
    operation: Operation<R, T>,
  ): Promise<T> {
    const request = check(schema, input);
    return this.session.act(
      request.agentName,
      unlessAborted(request, (tx) => operation(tx, request)),
    );
  }

  async enter(input: unknown): Promise<RoomResult> {
    const entry = check(requests.entry, input);
    return this.session.enter(entry.agentName, (tx, displaced) =>
      unlessAborted(entry, () => enterRoom(tx, entry, displaced))(tx),
    );
  }

  async wait(input: unknown): Promise<Handover> {
    const request = check(requests.wait, input);
    const mailbox =
      this.#mailboxes.get(request.agentName) ?? new Mailbox(request.agentName, this.database, this.session);
    this.#mailboxes.set(request.agentName, mailbox);
    return mailbox.wait(request, this.closing);
  }

  async ownUnread(alsoName: string | undefined): Promise<AgentUnread[]> {
    const names = new Set([...this.session.names, check(name.optional(), alsoName, 'alsoName') ?? []].flat());
    if (names.size === 0) return [];
    return this.database.read(async (tx) => {
      const unread: AgentUnread[] = [];
      for (const agentName of names) {
        if (await this.session.mayUse(tx, agentName)) unread.push({ agentName, ...(await unreadFor(tx, agentName)) });
      }
      return unread;
    });
  }

  async close(): Promise<void> {
    this.#closer.abort(new StorageError('The store has been closed.'));
    for (const mailbox of this.#mailboxes.values()) await mailbox.flush();
    await this.session.close();
    await this.database.close();
  }
}
