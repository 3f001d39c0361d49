import { setTimeout as sleep } from 'node:timers/promises';
import { sha256 } from '@troika-mcp/core/validation';
import type { IRoomsAPI } from '../library/interface.ts';
import type { HistoryRequest } from '../library/message-types.ts';
import type { Activity, OpenRoom, Overview, Preview, RoomSummary } from './wire.ts';

/** A request is answered within this time even without news, so that the page can tell a dead connection. */
const LONGEST_HOLD_MS = 20_000;
/** However busy the store is, one page reads it no more often than this. */
const PACE_MS = 50;
const PREVIEW = /^.{0,200}/su;

/** What the person can see of the store, apart from the messages. It only reads, and takes no name. */
export class Overviews {
  readonly #api: IRoomsAPI;
  readonly #person: string;
  #activity = new Map<string, Activity>();

  constructor(api: IRoomsAPI, person: string) {
    this.#api = api;
    this.#person = person;
  }

  /** The overview, as soon as its version is not `known`. */
  async next(roomName: string | undefined, known: string | undefined, gone: AbortSignal): Promise<Overview> {
    const deadline = performance.now() + LONGEST_HOLD_MS;
    let wake = (): void => {};
    // This also fires now and then without a change, which is how expired leases and the deadline are noticed.
    const stopListening = this.#api.onChange(() => wake());
    try {
      for (;;) {
        const changed = new Promise<void>((resolve) => {
          wake = resolve;
        });
        const overview = await this.#read(roomName);
        if (overview.version !== known || gone.aborted || performance.now() > deadline) return overview;
        await Promise.all([changed, sleep(PACE_MS)]);
      }
    } finally {
      stopListening();
    }
  }

  /** These are several reads. What a write between them leaves out of step, the next overview puts right. */
  async #read(openName: string | undefined): Promise<Overview> {
    const { rooms: listed, unreadDirect = 0 } = await this.#api.listRooms(this.#person);
    const status = await this.#api.getStatus(undefined, this.#person);
    const online = new Map(status.rooms.map((room) => [room.name, room.onlineUsers]));
    const rooms: RoomSummary[] = [];
    for (const { name, description, inviteOnly, messageCount } of listed) {
      const earlier = this.#activity.get(name);
      // The open room is always read, since it may have been cleared and filled to the same count.
      const unchanged = earlier?.count === messageCount && name !== openName;
      const { count, newest, mention } = unchanged ? earlier : await this.#activityIn(name, messageCount);
      rooms.push({ name, description, inviteOnly, online: online.get(name) ?? 0, count, newest, mention });
    }
    this.#activity = new Map(rooms.map((room) => [room.name, room]));
    const direct = { count: unreadDirect, newest: await this.#newest({}) };
    const open = openName !== undefined && this.#activity.has(openName) ? await this.#open(openName) : undefined;
    const content = { person: this.#person, rooms, direct, open };
    return { version: sha256(JSON.stringify(content)), ...content };
  }

  async #activityIn(roomName: string, count: number): Promise<Activity> {
    const mention = await this.#newest({ roomName, mentionsOnly: true });
    return { count, newest: await this.#newest({ roomName }), mention: mention?.id };
  }

  async #newest(among: HistoryRequest): Promise<Preview | undefined> {
    const [found] = (await this.#api.getMessages({ ...among, agentName: this.#person, limit: 1 })).messages;
    if (!found) return undefined;
    const { id, agentName, timestamp, message } = found;
    return { id, agentName, timestamp, message: PREVIEW.exec(message)?.[0] ?? '' };
  }

  async #open(name: string): Promise<OpenRoom> {
    const { users } = await this.#api.getRoomUsers(name, this.#person);
    return { name, users: users.filter((user) => !user.left), claims: await this.#api.listClaims(name, this.#person) };
  }
}
