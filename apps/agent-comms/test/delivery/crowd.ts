import { expect } from 'vitest';
import { range, type TestStore, texts } from '../databases.ts';

const END = 'the end';

/** Eight writing and two waiting server processes in room `r`. */
export async function crowd(store: TestStore) {
  const join = async (name) => {
    const server = await store.server('--agent', name);
    await server.use('enter_room', { roomName: 'r' });
    return server;
  };
  const api = store.api();
  await api.createRoom('r');
  const servers = await Promise.all(range(10).map((n) => join(`a${n}`)));
  const acknowledged: string[] = [];

  const listen = async (server) => {
    const heard = [];
    while (heard.at(-1) !== END) heard.push(...texts(await server.use('wait_for_messages', { timeout: 0 })));
    return heard.slice(0, -1);
  };
  const listening = Promise.all(servers.slice(8).map(listen));

  return {
    api,
    acknowledged,
    writers: servers.slice(0, 8),
    async send(writer, message) {
      await writer.use('send_message', { roomName: 'r', message, clientMessageId: message });
      acknowledged.push(message);
    },
    /** Checks that both waiters had all that is stored, once and in the stored order, and returns it. */
    async finish() {
      await api.enterRoom('last', 'r');
      await api.sendMessage({ agentName: 'last', roomName: 'r', message: END });
      const stored = [];
      for (let page = { hasMore: true, messages: [] }; page.hasMore; stored.unshift(...texts(page).reverse())) {
        page = await api.getMessages({ roomName: 'r', limit: 1000, before: page.messages.at(-1)?.id });
      }
      expect(await api.getRoomData('r')).toMatchObject({ messageCount: stored.length });
      stored.pop();
      expect(await listening).toEqual([stored, stored]);
      const distinct = new Set(stored);
      expect(distinct.size).toBe(stored.length);
      expect(acknowledged.filter((message) => !distinct.has(message))).toEqual([]);
      return stored;
    },
  };
}
