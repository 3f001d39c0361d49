import { expect, test } from 'vitest';
import {
  AgentNotInRoomError,
  RoomAlreadyExistsError,
  RoomFullError,
  RoomNotFoundError,
  ValidationError,
} from '../../src/index.ts';
import { onBothDatabases, range, roomWith, texts } from '../databases.ts';

onBothDatabases((newStore) => {
  test('rooms are created, listed and described', async () => {
    const api = (await newStore()).api();
    expect(await api.createRoom('dev-team', 'Talk')).toEqual({
      success: true,
      roomName: 'dev-team',
      message: "Room 'dev-team' created successfully",
    });
    await api.createRoom('Zed');
    await api.enterRoom('a', 'dev-team');
    await expect(api.createRoom('Zed')).rejects.toThrow(RoomAlreadyExistsError);
    const counts = { userCount: 1, messageCount: 0 };
    expect(await api.listRooms()).toEqual({
      rooms: [
        { name: 'Zed', userCount: 0, messageCount: 0 },
        { name: 'dev-team', description: 'Talk', ...counts },
      ],
    });
    expect((await api.listRooms('a')).rooms).toMatchObject([{ isJoined: false }, { isJoined: true, unreadCount: 0 }]);
    const createdAt = expect.stringMatching(/^\d{4}-.*Z$/);
    expect(await api.getRoomData('dev-team')).toEqual({ description: 'Talk', createdAt, ...counts });
    expect(await api.getRoomData('none')).toBeNull();
    expect([await api.roomExists('Zed'), await api.roomExists('zed'), await api.getRoomCount()]).toEqual([
      true,
      false,
      2,
    ]);
    const typo = api.enterRoom('a', 'devteam');
    await expect(typo).rejects.toThrow(RoomNotFoundError);
    await expect(typo).rejects.toMatchObject({ code: 'ROOM_NOT_FOUND', next: 'Did you mean "dev-team"?' });
  });

  test('entering again only updates the profile', async () => {
    const { api, say, heard } = await roomWith(await newStore(), 'a', 'b');
    await say('a', 'unread');
    const profile = { role: 'qa', capabilities: ['x'], metadata: { v: 1 } };
    await api.enterRoom('b', 'r', profile);
    await api.enterRoom('b', 'r');
    expect((await api.getRoomUsers('r')).users).toEqual([
      { name: 'a', status: 'online', messageCount: 1 },
      { name: 'b', status: 'online', messageCount: 0, profile },
    ]);
    expect(await heard('b')).toEqual(['unread']);
  });

  test('one who leaves shows offline and can neither send nor wait, until entering anew', async () => {
    const { api, say, heard } = await roomWith(await newStore(), 'a', 'b');
    await api.leaveRoom('b', 'r');
    await say('a', 'while away');
    expect(await api.getRoomUsers('r')).toMatchObject({
      onlineCount: 1,
      users: [{}, { status: 'offline', left: true }],
    });
    expect([await api.isUserInRoom('r', 'a'), await api.isUserInRoom('r', 'b')]).toEqual([true, false]);
    expect([await api.getUserStatus('r', 'b'), await api.getUserStatus('r', 'c')]).toEqual(['offline', null]);
    for (const attempt of [() => api.leaveRoom('b', 'r'), () => say('b', 'x'), () => heard('b', { roomName: 'r' })]) {
      await expect(attempt()).rejects.toThrow(AgentNotInRoomError);
    }
    await api.enterRoom('b', 'r');
    await say('a', 'back');
    expect(await heard('b')).toEqual(['back']);
  });

  test('cleaning up removes only those long offline', async () => {
    const store = await newStore();
    const { api } = await roomWith(store, 'gone', 'left', 'here');
    await store.age(25 * 3_600_000);
    await api.leaveRoom('left', 'r');
    await api.enterRoom('here', 'r');
    expect([await api.cleanupOfflineUsers('r'), await api.cleanupOfflineUsers('r', 0)]).toEqual([1, 1]);
    expect((await api.getRoomUsers('r')).users).toMatchObject([{ name: 'here' }]);
    await api.clearRoomPresence('r');
    expect(await api.getRoomUsers('r')).toEqual({ roomName: 'r', users: [], onlineCount: 0 });
  });

  test('counts follow sending, clearing and deleting', async () => {
    const { api, say, heard } = await roomWith(await newStore(), 'a', 'b');
    await api.createRoom('s');
    await api.enterRoom('a', 's');
    await say('a', 'é @b', { metadata: { k: 1 } });
    await say('a', 'direct', { to: 'b' });
    expect(await api.getStatus()).toEqual({
      rooms: [
        { name: 'r', onlineUsers: 2, totalMessages: 1, storageSize: 12 },
        { name: 's', onlineUsers: 1, totalMessages: 0, storageSize: 0 },
      ],
      totalRooms: 2,
      totalOnlineUsers: 2,
      totalMessages: 1,
    });
    expect(await api.clearRoomMessages('r')).toEqual({ success: true, roomName: 'r', clearedCount: 1 });
    expect(await api.listRooms('b')).toMatchObject({
      rooms: [{ messageCount: 0, unreadCount: 0 }, {}],
      unreadDirect: 1,
    });
    await say('a', 'after');
    expect(await heard('b')).toEqual(['direct', 'after']);
    expect(await api.deleteRoom('r')).toMatchObject({ clearedCount: 1 });
    await api.createRoom('r');
    expect((await api.getStatus('r')).rooms).toEqual([{ name: 'r', onlineUsers: 0, totalMessages: 0, storageSize: 0 }]);
    expect(texts(await api.searchMessages({ query: 'after' }))).toEqual([]);
    await api.clearAllRooms();
    expect([await api.getAllRoomNames(), texts(await api.getMessages({ agentName: 'b' }))]).toEqual([[], []]);
  });

  test('an invite-only room stays out of all that others do', async () => {
    const { api, say, heard } = await roomWith(await newStore(), 'a', 'b', 'eve');
    await expect(api.createRoom('p', undefined, { inviteOnly: true })).rejects.toThrow(ValidationError);
    await api.createRoom('p', undefined, { inviteOnly: true, agentName: 'a' });
    await api.invite('a', 'p', ['b', 'b']);
    for (const agent of ['a', 'b']) await api.enterRoom(agent, 'p');
    const id = await say('a', 'secret @eve @all', { roomName: 'p' });
    const eve = { agentName: 'eve', roomName: 'p' };
    for (const attempt of [
      () => api.enterRoom('eve', 'p'),
      () => api.invite('eve', 'p', ['eve']),
      () => api.getMessages(eve),
      () => api.getMessages({ roomName: 'p' }),
      () => api.searchMessages({ ...eve, query: 'secret' }),
      () => api.waitForMessages(eve),
      () => api.followMessages(eve)[Symbol.asyncIterator]().next(),
      () => api.getRoomUsers('p', 'eve'),
      () => api.listClaims('p', 'eve'),
      () => api.getStatus('p', 'eve'),
      () => api.clearRoomMessages('p', 'eve'),
      () => api.deleteRoom('p', 'eve'),
    ]) {
      await expect(attempt()).rejects.toThrow(AgentNotInRoomError);
    }
    await expect(api.getMessages({ agentName: 'eve', thread: id })).rejects.toThrow('no message');
    await expect(api.getReceipts(id, 'eve')).rejects.toThrow('no message');
    for (const query of ['secret', 'se'])
      expect(texts(await api.searchMessages({ agentName: 'eve', query }))).toEqual([]);
    expect([await api.getAllRoomNames('eve'), await api.getRoomData('p'), await heard('eve')]).toEqual([
      ['r'],
      null,
      [],
    ]);
    expect(await api.getStatus(undefined, 'eve')).toMatchObject({ totalRooms: 1, totalMessages: 0 });
    expect((await api.listRooms('b')).rooms[0]).toMatchObject({ name: 'p', inviteOnly: true, unreadCount: 1 });
    expect((await api.searchMessages({ agentName: 'b', query: 'secret' })).count).toBe(1);
    await expect(api.invite('a', 'r', ['b'])).rejects.toThrow('is open');
  });

  test('a member limit holds against entries at the same moment', async () => {
    const store = await newStore();
    const api = store.api();
    await api.createRoom('r', undefined, { maxMembers: 2 });
    const entries = await Promise.allSettled(range(5).map((n) => store.api().enterRoom(`a${n}`, 'r')));
    expect(entries.filter((entry) => entry.reason instanceof RoomFullError)).toHaveLength(3);
    const [{ name }] = (await api.getRoomUsers('r')).users;
    await api.enterRoom(name, 'r');
    await api.leaveRoom(name, 'r');
    await api.enterRoom('late', 'r');
    expect(await api.getRoomData('r')).toMatchObject({ userCount: 2, maxMembers: 2 });
  });

  test.each(['constructor', '__proto__'])('%s is a name like any other', async (name) => {
    const { api, say, heard } = await roomWith(await newStore(), 'a');
    expect(await api.roomExists(name)).toBe(false);
    await api.createRoom(name);
    for (const agent of [name, 'a']) await api.enterRoom(agent, name);
    await say('a', `@${name}`, { roomName: name });
    expect(await heard(name, { mentionsOnly: true })).toEqual([`@${name}`]);
    expect((await api.getRoomUsers(name)).users.map((user) => user.name)).toContain(name);
  });

  test('under load: 100 rooms, 50 agents in 10 of them, and entries and exits at once', async () => {
    const store = await newStore();
    const [api, other] = [store.api(), store.api()];
    await Promise.all([...range(100).map((n) => api.createRoom(`r${n}`)), ...range(5).map(() => other.listRooms())]);
    await Promise.all(range(500).map((n) => api.enterRoom(`a${n % 50}`, `r${Math.floor(n / 50)}`)));
    const comeAndGo = async (n) => {
      await other.enterRoom(`b${n % 10}`, `r${Math.floor(n / 10)}`);
      if (n % 2) await other.leaveRoom(`b${n % 10}`, `r${Math.floor(n / 10)}`);
    };
    await Promise.all(range(50).map(comeAndGo));
    const counts = await Promise.all(range(11).map((n) => api.getOnlineUsersCount(`r${n}`)));
    expect(counts).toEqual([55, 55, 55, 55, 55, 50, 50, 50, 50, 50, 0]);
    expect(await api.getStatus()).toMatchObject({ totalRooms: 100, totalOnlineUsers: 55 });
  });
});
