import { AgentNotInRoomError, StorageError } from '../library/errors.ts';
import type { Handover, WaitResult } from '../library/message-types.ts';
import type * as Request from '../library/requests.ts';
import { findAgent } from '../presence/agents.ts';
import type { Session } from '../presence/session.ts';
import { requireMembership } from '../rooms/access.ts';
import type { Database } from '../storage/database.ts';
import type { Job, Tx } from '../storage/tables.ts';
import { Alarm } from './alarm.ts';
import { type Backlog, coveredBy, readBacklog } from './backlog.ts';
import { byDeadline, type Deadline } from './deadline.ts';
import { Ledger, marking } from './ledger.ts';
import { afterDelivery, afterLoss } from './progress.ts';
import { findStalemate, type Stalemate } from './stalemate.ts';

/** A wait that ends sooner is never shown to others, which saves a busy agent two writes for each. */
const SHOW_AFTER_MS = 250;

type Sight = Backlog & { stalemate?: Stalemate | undefined };

function resultOf({ messages, events, hasMore, stalemate }: Sight, timedOut: boolean): WaitResult {
  return {
    messages,
    hasNewMessages: messages.length > 0,
    timedOut,
    hasMore,
    ...(events.length > 0 && { events }),
    ...(stalemate && {
      waitingAgents: stalemate.agents,
      warning: 'Every other online member is waiting too. Send a message or do other work before you wait again.',
    }),
  };
}

/** One agent's waits in this process. */
export class Mailbox {
  readonly #agent: string;
  readonly #database: Database;
  readonly #session: Session;
  readonly #ledger: Ledger;
  /** The open waits that others have been shown. */
  readonly #shown = new Set<Request.Wait>();
  #toldStalemate: string | undefined;

  constructor(agent: string, database: Database, session: Session) {
    this.#agent = agent;
    this.#database = database;
    this.#session = session;
    this.#ledger = new Ledger(database);
  }

  wait(request: Request.Wait, closing: AbortSignal): Promise<Handover> {
    return byDeadline(request.maxWaitMs, (deadline) => this.#wait(request, closing, deadline));
  }

  async #wait(request: Request.Wait, closing: AbortSignal, deadline: Deadline): Promise<Handover> {
    const start = performance.now();
    const limit = Math.min(request.timeout * 1000 || Infinity, request.maxWaitMs);
    const alarm = new Alarm(this.#database, [request.signal, closing, deadline.signal]);
    let endTurn = (): void => {};
    try {
      if (!this.#session.holds(this.#agent)) await this.#takeName(request);
      for (;;) {
        endTurn = await this.#ledger.takeTurn();
        alarm.aborted?.throwIfAborted();
        const waited = performance.now() - start;
        const blocked = waited >= SHOW_AFTER_MS;
        await this.#ledger.save();
        const sight = await this.#database.read((tx) => this.#look(tx, request, waited >= limit));
        alarm.aborted?.throwIfAborted();
        const isNews = sight.parcels.length > 0 || (sight.stalemate && sight.stalemate.key !== this.#toldStalemate);
        if (isNews || waited >= limit) return this.#handOver(request, sight, !isNews, endTurn);
        endTurn();
        deadline.foundNothing = true;
        if (blocked && !this.#shown.has(request)) await this.#show(request);
        else await alarm.sleep((blocked ? limit : Math.min(limit, SHOW_AFTER_MS)) - (performance.now() - start));
      }
    } catch (error) {
      endTurn();
      const hidden = this.#ledger.save(...this.#hide(request)).catch(() => {});
      // A store that has just failed would keep the caller as long again.
      if (!(error instanceof StorageError)) await hidden;
      throw error;
    } finally {
      alarm.stop();
    }
  }

  /** Saves what an outage has left unsaved. */
  flush(): Promise<void> {
    return this.#ledger.save().catch(() => {});
  }

  async #takeName({ agentName, roomName, signal }: Request.Wait): Promise<void> {
    // A mistyped name would otherwise wait in silence.
    if (roomName === undefined && !(await this.#database.read(({ db }) => findAgent(db, agentName)))) {
      throw new AgentNotInRoomError(agentName, undefined, 'Enter one first.');
    }
    await this.#session.act(agentName, async ({ db }) => {
      signal?.throwIfAborted();
      if (roomName) await requireMembership(db, { agentName, roomName });
    });
  }

  async #look(tx: Tx, request: Request.Wait, isLast: boolean): Promise<Sight> {
    const { agentName, roomName, maxChars } = request;
    const [rooms] = await Promise.all([coveredBy(tx.db, request), this.#session.verify(tx, agentName)]);
    if (roomName && !rooms.some(({ room }) => room === roomName))
      await requireMembership(tx.db, { agentName, roomName });
    const backlog = await readBacklog(tx.db, rooms, request, maxChars);
    if (backlog.parcels.length > 0 || !(isLast || this.#shown.has(request))) return backlog;
    return { ...backlog, stalemate: await findStalemate(tx, request, rooms, isLast ? undefined : this.#toldStalemate) };
  }

  #handOver(request: Request.Wait, sight: Sight, timedOut: boolean, endTurn: () => void): Handover {
    if (sight.stalemate) this.#toldStalemate = sight.stalemate.key;
    const hiding = this.#hide(request);
    const marks = (rule: typeof afterLoss): Job<void>[] =>
      sight.parcels.length > 0 ? [marking(this.#agent, sight.parcels, rule)] : [];
    let state: 'open' | 'acknowledged' | 'given back' = 'open';
    return {
      result: resultOf(sight, timedOut),
      acknowledge: async () => {
        if (state !== 'open') return;
        state = 'acknowledged';
        await this.#ledger.save(...marks(afterDelivery), ...hiding).finally(endTurn);
      },
      giveBack: async () => {
        const jobs = { open: hiding, acknowledged: marks(afterLoss), 'given back': [] }[state];
        state = 'given back';
        await this.#ledger.save(...jobs).finally(endTurn);
        // Another of the agent's waits may be asleep.
        if (sight.parcels.length > 0) await this.#database.write(async () => {});
      },
    };
  }

  #show(request: Request.Wait): Promise<void> {
    this.#shown.add(request);
    return this.#ledger.save((tx) => this.#publish(tx));
  }

  #hide(request: Request.Wait): Job<void>[] {
    return this.#shown.delete(request) ? [(tx) => this.#publish(tx)] : [];
  }

  #publish(tx: Tx): Promise<void> {
    const [wait] = this.#shown;
    const waiting = wait ? JSON.stringify(wait, ['agentName', 'roomName', 'mentionsOnly', 'includeEvents']) : null;
    return this.#session.setWaiting(tx, this.#agent, waiting);
  }
}
