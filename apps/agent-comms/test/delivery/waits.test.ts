import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AgentNotInRoomError, RoomNotFoundError, StorageError } from '../../src/index.ts';
import { AT_ONCE, onBothDatabases, range, roomWith, texts, untilWaiting } from '../databases.ts';

const step = fc.oneof(
  fc.record({
    kind: fc.constant('send'),
    from: fc.constantFrom('a', 'a', 'b'),
    place: fc.constantFrom('r', 's', 'direct'),
    mention: fc.constantFrom('', '@b', '@all'),
  }),
  fc.record({
    kind: fc.constant('wait'),
    roomName: fc.constantFrom(undefined, 'r'),
    mentionsOnly: fc.boolean(),
    maxChars: fc.constantFrom(1, undefined),
    acknowledged: fc.boolean(),
  }),
  fc.record({ kind: fc.constant('lose an earlier reply'), which: fc.nat() }),
);

onBothDatabases((newStore) => {
  test("a wait starts at entry, covers all rooms in one order, and leaves out one's own", async () => {
    const { api, say, heard } = await roomWith(await newStore(), 'a');
    await api.createRoom('s');
    await say('a', 'history');
    for (const [agent, room] of ['br', 'as', 'bs']) await api.enterRoom(agent, room);
    await say('a', '1', { roomName: 's' });
    await say('b', 'own');
    await say('a', '2');
    await say('a', '3', { to: 'b' });
    await say('a', '4', { roomName: 's' });
    expect(await heard('b')).toEqual(['1', '2', '3', '4']);
    const nothing = { messages: [], hasNewMessages: false, timedOut: true, hasMore: false };
    expect(await api.waitForMessages({ agentName: 'b', ...AT_ONCE })).toEqual(nothing);
    await expect(heard('typo')).rejects.toThrow(AgentNotInRoomError);
  });

  test('whatever is sent, taken early or lost, each message is delivered once and the counts agree', async () => {
    const { api, say } = await roomWith(await newStore());
    const run = async (steps) => {
      await api.clearAllRooms();
      for (const room of 'rs') await api.createRoom(room);
      for (const [agent, room] of ['ar', 'br', 'as', 'bs']) await api.enterRoom(agent, room);
      const sent = [];
      const replies = [];
      for (const [index, each] of steps.entries()) {
        if (each.kind === 'send') {
          const text = `${index} ${each.mention}`;
          await say(
            each.from,
            text,
            each.place === 'direct' ? { to: each.from === 'a' ? 'b' : 'a' } : { roomName: each.place },
          );
          if (each.from === 'a') sent.push({ ...each, text, unread: true });
        } else if (each.kind === 'wait') {
          const { roomName, mentionsOnly, maxChars } = each;
          const wanted = ({ place, mention }) =>
            place === 'direct' || ((roomName ?? place) === place && (mention || !mentionsOnly));
          const due = sent.filter((message) => message.unread && wanted(message));
          const page = due.slice(0, maxChars);
          const handover = await api.takeMessages({ agentName: 'b', roomName, mentionsOnly, maxChars, ...AT_ONCE });
          await (each.acknowledged ? handover.acknowledge() : handover.giveBack());
          expect([texts(handover.result), handover.result.hasMore]).toEqual([
            page.map(({ text }) => text),
            due.length > page.length,
          ]);
          for (const message of page) message.unread = !each.acknowledged;
          if (each.acknowledged) replies.push({ handover, page });
        } else if (replies.length > 0) {
          const [{ handover, page }] = replies.splice(each.which % replies.length, 1);
          await handover.giveBack();
          for (const message of page) message.unread = true;
        }
      }
      const unread = (place) => sent.filter((message) => message.unread && message.place === place);
      const rooms = [{ unreadCount: unread('r').length }, { unreadCount: unread('s').length }];
      expect(await api.listRooms('b')).toMatchObject({ rooms, unreadDirect: unread('direct').length });
      const mentions = [...unread('r'), ...unread('s')].filter((message) => message.mention).length;
      expect(await api.getUnread('b')).toMatchObject({ mentions, direct: unread('direct').length });
    };
    await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 40 }), run), { seed: 1, numRuns: 12 });
  }, 180_000);

  test('two open waits of one agent share no message', async () => {
    const { api, say } = await roomWith(await newStore(), 'a', 'b');
    const waits = range(2).map(() => api.waitForMessages({ agentName: 'b', timeout: 0 }));
    await say('a', '1');
    await Promise.race(waits);
    await say('a', '2');
    expect((await Promise.all(waits)).flatMap(texts).sort()).toEqual(['1', '2']);
  });

  test('a reply that is settled after the room was cleared leaves the counts right', async () => {
    const { api, say, heard } = await roomWith(await newStore(), 'a', 'b');
    await say('a', 'cleared');
    const handover = await api.takeMessages({ agentName: 'b' });
    await api.clearRoomMessages('r');
    await say('a', 'kept');
    await handover.acknowledge();
    await handover.giveBack();
    expect((await api.listRooms('b')).rooms[0].unreadCount).toBe(1);
    expect(await heard('b')).toEqual(['kept']);
  });

  test('an open wait ends when it is aborted, its room is deleted or its store is closed', async () => {
    const { api } = await roomWith(await newStore(), 'a', 'b');
    const stop = new AbortController();
    for (const [end, error, signal] of [
      [() => stop.abort(new RangeError()), RangeError, stop.signal],
      [() => api.deleteRoom('r'), RoomNotFoundError],
    ]) {
      const wait = api.waitForMessages({ agentName: 'b', roomName: 'r', timeout: 0, signal }).catch((thrown) => thrown);
      await untilWaiting(api, 'b');
      await end();
      expect(await wait).toBeInstanceOf(error);
      if (signal) await untilWaiting(api);
    }
    await Promise.all([
      expect(api.waitForMessages({ agentName: 'b', timeout: 0 })).rejects.toThrow(StorageError),
      api.close(),
    ]);
  });

  test('entries and exits wake only a wait that asks for them', async () => {
    const { api } = await roomWith(await newStore(), 'a', 'b');
    await api.leaveRoom('b', 'r');
    expect(await api.waitForMessages({ agentName: 'a', ...AT_ONCE })).toMatchObject({ timedOut: true });
    const lost = await api.takeMessages({ agentName: 'a', includeEvents: true });
    await lost.acknowledge();
    await lost.giveBack();
    expect((await api.waitForMessages({ agentName: 'a', includeEvents: true })).events).toMatchObject([
      { type: 'enter', agentName: 'b', roomName: 'r' },
      { type: 'leave', agentName: 'b' },
    ]);
    const wait = api.waitForMessages({ agentName: 'a', roomName: 'r', includeEvents: true, timeout: 0 });
    await api.enterRoom('c', 'r');
    expect(await wait).toMatchObject({ events: [{ agentName: 'c' }], hasNewMessages: false, timedOut: false });
    expect(await api.getRoomData('r')).toMatchObject({ messageCount: 0 });
  });

  test('a sender sees who has received a message', async () => {
    const { api, say, heard } = await roomWith(await newStore(), 'a', 'B', 'c', 'd');
    const [plain, mention] = [await say('a', 'plain'), await say('a', '@b')];
    await api.enterRoom('newcomer', 'r');
    await heard('B', { mentionsOnly: true });
    await heard('c');
    await say('d', 'sending is not receiving');
    expect(await api.getReceipts(plain)).toEqual({ messageId: plain, receivedBy: ['c'], pendingFor: ['B', 'd'] });
    expect(await api.getReceipts(mention)).toMatchObject({ receivedBy: ['B', 'c'], pendingFor: ['d'] });
    expect(await api.getReceipts(await say('a', 'x', { to: 'c' }), 'a')).toMatchObject({ pendingFor: ['c'] });
  });

  test('a waiter is told, once, that everyone else is waiting too', async () => {
    const store = await newStore();
    const { api, say } = await roomWith(store, 'a', 'b', 'away');
    await api.leaveRoom('away', 'r');
    const listen = async () => {
      for (;;) {
        const result = await api.waitForMessages({ agentName: 'a', timeout: 0 });
        if (result.hasNewMessages) return texts(result);
      }
    };
    const first = listen();
    await untilWaiting(api, 'a');
    const told = await api.waitForMessages({ agentName: 'b', timeout: 0 });
    expect(told).toMatchObject({ messages: [], timedOut: false, waitingAgents: ['a'], warning: expect.any(String) });
    expect(await api.waitForMessages({ agentName: 'b', timeout: 0.4 })).toMatchObject({ timedOut: true });
    await say('b', 'go');
    expect(await first).toEqual(['go']);
  });

  test('a member with a message on its way does not count as waiting', async () => {
    const store = await newStore();
    const { api, say } = await roomWith(store, 'a', 'b');
    const taking = api.takeMessages({ agentName: 'a', timeout: 0 });
    await untilWaiting(api, 'a');
    await say('b', 'work');
    const handover = await taking;
    expect(await api.waitForMessages({ agentName: 'b', ...AT_ONCE })).not.toHaveProperty('waitingAgents');
    await handover.acknowledge();
  });
});
