import { expect, test } from 'vitest';
import { ValidationError } from '../../src/index.ts';
import { onBothDatabases, range, roomWith, texts } from '../databases.ts';

onBothDatabases((newStore) => {
  test('pages of direct messages mix the sent and the received', async () => {
    const { api, say } = await roomWith(await newStore(), 'a', 'b', 'c');
    const ids = [];
    for (const [n, [from, to]] of ['ab', 'ab', 'ba', 'bc', 'ca', 'ca', 'ca', 'ac'].entries()) {
      ids.push(await say(from, String(n), { to }));
    }
    const page = async (more) => {
      const found = await api.getMessages({ agentName: 'a', limit: 2, ...more });
      return texts(found).join('') + (found.hasMore ? '+' : '');
    };
    const asked = [{}, { offset: 3 }, { offset: 5 }, { before: ids[4] }, { after: ids[1] }, { after: ids[5] }];
    expect(await Promise.all(asked.map(page))).toEqual(['76+', '42+', '10', '21+', '42+', '76']);
  });

  test('a message comes back as it was sent', async () => {
    const { api } = await roomWith(await newStore(), 'a', 'b');
    const message = `@b '"\\%\r\n${'😀'.repeat(9991)}`;
    const metadata = JSON.parse('{"__proto__":{"x":1},"nul":"\\u0000"}');
    const sent = await api.sendMessage({ agentName: 'a', roomName: 'r', message, metadata });
    const { messageId: id, timestamp } = sent;
    expect(sent).toEqual({ success: true, messageId: id, timestamp, roomName: 'r', mentions: ['b'] });
    expect(JSON.stringify(await api.getMessages({ roomName: 'r', maxChars: 100 }))).toBe(
      JSON.stringify({
        roomName: 'r',
        messages: [{ id, agentName: 'a', roomName: 'r', message, timestamp, mentions: ['b'], metadata }],
        count: 1,
        hasMore: false,
      }),
    );
  });

  test('history pages by offset, id and size, and consumes nothing', async () => {
    const { api, say, heard } = await roomWith(await newStore(), 'a', 'b');
    const ids = [];
    for (const n of range(25)) ids.push(await say('a', n % 10 ? `${n}` : `${n} @B`));
    const page = (more) => api.getMessages({ agentName: 'b', roomName: 'r', ...more });
    expect(await page({})).toMatchObject({ count: 20, hasMore: true });
    expect(texts(await page({ limit: 2, offset: 1 }))).toEqual(['23', '22']);
    expect(await page({ limit: 2, before: ids[2] })).toMatchObject({ count: 2, hasMore: false });
    expect(texts(await page({ limit: 2, after: ids[2] }))).toEqual(['4', '3']);
    expect(texts(await page({ mentionsOnly: true, offset: 1 }))).toEqual(['10 @B', '0 @B']);
    expect(await page({ maxChars: 400 })).toMatchObject({ count: 3, hasMore: true });
    await expect(page({ before: 'x' })).rejects.toThrow('no message');
    await expect(api.getMessages({})).rejects.toThrow('"roomName" is required');
    expect(await heard('b')).toHaveLength(25);
  });

  test('a direct message is seen by two agents only', async () => {
    const { api, say, heard } = await roomWith(await newStore(), 'a', 'bob', 'eve');
    const id = await say('a', 'secret @eve', { to: 'bob' });
    await say('bob', 'secret too', { replyTo: id });
    for (const agentName of ['a', 'bob']) {
      expect(texts(await api.getMessages({ agentName }))).toEqual(['secret too', 'secret @eve']);
      expect((await api.searchMessages({ agentName, query: 'secret' })).count).toBe(2);
    }
    for (const read of [{}, { roomName: 'r' }, { roomName: 'r', mentionsOnly: true }]) {
      expect(texts(await api.getMessages({ agentName: 'eve', ...read }))).toEqual([]);
    }
    expect(texts(await api.searchMessages({ agentName: 'eve', query: 'secret' }))).toEqual([]);
    await expect(say('eve', 'x', { replyTo: id })).rejects.toThrow('no message');
    expect([await heard('eve'), await heard('a')]).toEqual([[], ['secret too']]);
    expect(await heard('bob', { roomName: 'r', mentionsOnly: true })).toEqual(['secret @eve']);
    const next = 'Did you mean "bob"? Known: a, bob, eve.';
    await expect(say('a', 'x', { to: 'bobb' })).rejects.toMatchObject({ code: 'VALIDATION_ERROR', next });
    await expect(say('a', 'x', { to: 'a' })).rejects.toThrow(ValidationError);
  });

  test('replies form a thread, without the private ones of others', async () => {
    const { api, say } = await roomWith(await newStore(), 'a', 'b');
    const first = await say('a', 'question');
    await say('a', 'aside');
    const answer = await say('b', 'answer', { replyTo: first, roomName: undefined });
    await say('a', 'thanks', { replyTo: answer });
    await say('a', 'whisper', { replyTo: answer, to: 'b' });
    expect((await api.getMessages({ thread: answer })).messages).toMatchObject([
      { message: 'thanks', replyTo: answer },
      { message: 'answer', replyTo: first, roomName: 'r' },
      { message: 'question' },
    ]);
    expect((await api.getMessages({ agentName: 'b', thread: first })).count).toBe(4);
    await expect(say('a', 'x', { replyTo: first, roomName: 's' })).rejects.toThrow("is in room 'r'");
    await expect(say('a', 'x', { roomName: undefined })).rejects.toThrow('"roomName" is required');
  });

  test('a retried send is stored once, even from another process', async () => {
    const store = await newStore();
    const { api, say } = await roomWith(store, 'a', 'b');
    const request = { agentName: 'a', roomName: 'r', message: 'once', clientMessageId: 'k' };
    const first = await api.sendMessage(request);
    await expect(say('a', 'other', { clientMessageId: 'k' })).rejects.toThrow('another text');
    await say('b', 'theirs', { clientMessageId: 'k' });
    expect(await store.api().sendMessage(request)).toEqual({ ...first, duplicate: true });
    expect(texts(await api.getMessages({ roomName: 'r' }))).toEqual(['theirs', 'once']);
  });

  test('search is literal', async () => {
    const { api, say } = await roomWith(await newStore(), 'a');
    const all = [
      'fix PAY-358 now',
      'PAY 358',
      'say a"b',
      '100% sure',
      '1000 times',
      '会議は明日です',
      'x_y!\\',
      'xzy',
      'ÉCOLE',
    ];
    for (const message of all) await say('a', message);
    const found = {
      'pay-358': [0],
      'a"b': [2],
      '100%': [3],
      '%': [3],
      会議: [5],
      明日で: [5],
      _y: [6],
      'y!\\': [6],
      école: [8],
    };
    for (const [query, indexes] of Object.entries({
      ...found,
      358: [1, 0],
      'PAY OR sure': [],
      'pay*': [],
      '[a]': [],
      '?': [],
      éc: [8],
    })) {
      const expected = indexes.map((index) => all[index]);
      for (const roomName of [undefined, 'r'])
        expect(texts(await api.searchMessages({ query, roomName })), query).toEqual(expected);
    }
    const page = await api.searchMessages({ query: '358', roomName: 'r', limit: 1 });
    expect(page.hasMore).toBe(true);
    expect(texts(await api.searchMessages({ query: '358', before: page.messages[0].id }))).toEqual([all[0]]);
  });

  test('following gives every visible message in order, and consumes nothing', async () => {
    const store = await newStore();
    const { say, heard } = await roomWith(store, 'a', 'b');
    for (const message of ['older', 'old']) await say('a', message);
    const stop = new AbortController();
    const seen = [];
    for await (const { message } of store.api().followMessages({ last: 1, signal: stop.signal })) {
      seen.push(message);
      if (message === 'old')
        await Promise.all([say('a', 'private', { to: 'b' }), ...range(205).map((n) => say('a', `${n}`))]);
      if (message === '204') stop.abort();
    }
    expect(seen).toEqual(['old', ...range(205).map(String)]);
    expect(await heard('b')).toHaveLength(208);
  });
});
