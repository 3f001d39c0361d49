import { expect, onTestFinished, test, vi } from 'vitest';
import { NameTakenError } from '../../src/index.ts';
import { HEARTBEAT_MS } from '../../src/presence/agents.ts';
import { onBothDatabases, roomWith, untilWaiting } from '../databases.ts';

onBothDatabases((newStore) => {
  test('the later entry takes a name, and the earlier is refused until it enters again', async () => {
    const store = await newStore();
    const { api, say } = await roomWith(store, 'a');
    const later = store.api();
    expect((await later.enterRoom('a', 'r')).message).toContain('taking the name');
    await expect(api.listRooms('a')).rejects.toThrow(NameTakenError);
    await expect(say('a', 'x')).rejects.toThrow(NameTakenError);
    await api.enterRoom('a', 'r');
    await say('a', 'mine again');
    await expect(later.leaveRoom('a', 'r')).rejects.toThrow(NameTakenError);
  });

  test('an open wait is told at once, and the name is free again when its taker has gone', async () => {
    const store = await newStore();
    const { api, say } = await roomWith(store, 'a');
    const wait = api.waitForMessages({ agentName: 'a', timeout: 0 }).catch((error) => error);
    await untilWaiting(api, 'a');
    const later = store.api();
    await later.sendMessage({ agentName: 'a', roomName: 'r', message: 'acting takes the name too' });
    expect(await wait).toBeInstanceOf(NameTakenError);
    await later.close();
    await say('a', 'back');
    expect(await api.getUserStatus('r', 'a')).toBe('online');
  });

  test('looking, or failing to act, takes no name', async () => {
    const store = await newStore();
    const { say } = await roomWith(store, 'a');
    const other = store.api();
    await other.listRooms('a');
    await expect(other.enterRoom('a', 'none')).rejects.toThrow('not found');
    await say('a', 'still mine');
    expect(other.agentNames).toEqual([]);
  });

  test("one's own unread counts leave out a name that another live process has", async () => {
    const store = await newStore();
    const { api, say } = await roomWith(store, 'a', 'b');
    const other = store.api();
    const newest = Number(await say('a', '@b'));
    const ofB = { agentName: 'b', mentions: 1, direct: 0, newest };
    expect([await other.getOwnUnread(), await other.getOwnUnread('b')]).toEqual([[], []]);
    expect(await api.getOwnUnread('b')).toEqual([{ agentName: 'a', mentions: 0, direct: 0, newest: 0 }, ofB]);
    await other.enterRoom('b', 'r');
    expect(await api.getOwnUnread()).toMatchObject([{ agentName: 'a' }]);
    await other.close();
    expect(await store.api().getOwnUnread('b')).toEqual([ofB]);
  });

  test('after a sleep longer than the lease, the heartbeat brings an agent back', async () => {
    const store = await newStore();
    const api = store.api();
    await api.createRoom('r');
    const timers = vi.spyOn(globalThis, 'setTimeout');
    onTestFinished(() => timers.mockRestore());
    const beats = () => timers.mock.calls.filter(([, ms]) => ms === HEARTBEAT_MS).map(([beat]) => beat);
    await api.enterRoom('a', 'r');
    await store.age(30_000);
    expect(await api.getUserStatus('r', 'a')).toBe('offline');
    beats()[0]();
    await expect.poll(() => beats().length, { timeout: 30_000 }).toBeGreaterThan(1);
    expect(await api.getUserStatus('r', 'a')).toBe('online');
  });
});
