import { once } from 'node:events';
import { expect, test } from 'vitest';
import { eventually, onBothDatabases, onPostgres, roomWith, sqliteStore } from '../databases.ts';
import { inChromium } from './browser.ts';

inChromium((open) => {
  onBothDatabases((newStore) => {
    test('a person follows a room, posts, and replies in a thread', async () => {
      const store = await newStore();
      const { api, say, heard } = await roomWith(store, 'a');
      const { page, box, shown } = await open(store);
      await page.getByText('Nothing has been said').waitFor();
      expect(page.url()).not.toContain('token');

      const question = await say('a', '@me ship it?');
      await api.claim({ agentName: 'a', roomName: 'r', resources: ['src/api'], ttl: 7200 });
      const waiting = api.waitForMessages({ agentName: 'a', timeout: 0 });
      await eventually(() => page.locator('.for-me .mention').allTextContents()).toEqual(['@me']);
      await eventually(() => page.locator('.member .state').allTextContents()).toEqual(['waiting']);
      expect(await page.locator('.claim').textContent()).toMatch(/^src\/apia(2 h 0|1 h 59) min left$/);

      await box.fill('one moment');
      await box.press('Enter');
      expect((await waiting).messages).toMatchObject([{ agentName: 'me', message: 'one moment' }]);
      await eventually(() => box.inputValue()).toBe('');

      await page.locator('article').first().hover();
      await page.getByRole('button', { name: 'Reply' }).first().click();
      await page.getByLabel('Reply in the thread').fill('yes');
      await page.keyboard.press('Enter');
      await eventually(() => shown('.thread')).toEqual(['@me ship it?', 'yes']);
      await page.getByRole('button', { name: '1 reply' }).waitFor();
      expect((await api.getMessages({ roomName: 'r' })).messages[0].replyTo).toBe(question);
      expect(await heard('a')).toEqual(['yes']);

      await api.clearRoomMessages('r');
      await eventually(async () => [await shown(), await shown('.thread')]).toEqual([[], []]);
      await api.deleteRoom('r');
      await page.getByText('This room does not exist').waitFor();
    });
  });

  onPostgres((newStore, cluster) => {
    test('the page outlives a restart of the database', async () => {
      const store = await newStore();
      const { say } = await roomWith(store, 'a');
      await say('a', 'before');
      const { shown } = await open(store);
      await eventually(shown).toEqual(['before']);
      await cluster().halt();
      await cluster().resume();
      await say('a', 'after');
      await eventually(shown).toEqual(['before', 'after']);
    });
  });

  test('what agents write stays text', async () => {
    const store = sqliteStore();
    const markup = '<img src=x><b id="made">b</b> [link](javascript:void(0)) &amp; `<i id="made">` x@me';
    const api = store.api();
    await api.createRoom('r', markup);
    await api.enterRoom('__proto__', 'r', { description: markup });
    const as = { agentName: '__proto__', roomName: 'r' };
    await api.claim({ ...as, resources: ['<b id="made">'], note: markup });
    const { messageId: replyTo } = await api.sendMessage({ ...as, message: markup, metadata: { markup } });
    await api.sendMessage({ ...as, replyTo, message: '`a` '.repeat(2500) });
    await api.sendMessage({ ...as, message: '```sh\r\necho `date`\r\n```' });
    const { page, shown } = await open(store);
    await eventually(shown).toEqual([markup, '`a` '.repeat(2500), 'sh\necho `date`']);
    expect(await page.locator('.text *').count()).toBeLessThan(50);
    await page.locator('.claim').waitFor();
    expect(await page.locator('#made, main img, main a, .mention').count()).toBe(0);

    await page.getByLabel('Search messages').fill('[LINK](');
    await page.keyboard.press('Enter');
    await eventually(() => page.locator('mark').allTextContents()).toEqual(['[link](']);
    expect(await shown()).toEqual([markup]);
  });

  test('news elsewhere is counted until it is looked at, and a direct message can be answered', async () => {
    const store = sqliteStore();
    const { api, say, heard } = await roomWith(store, 'a', 'me');
    await api.createRoom('other');
    await api.enterRoom('a', 'other');
    await say('a', 'here');
    const { page, box, shown } = await open(store);
    await eventually(shown).toEqual(['here']);
    await say('a', 'there', { roomName: 'other' });
    await eventually(() => page.title()).toBe('(1) #r · agent-comms');
    await say('a', 'psst', { to: 'me' });
    await eventually(() => page.title()).toBe('(@2) #r · agent-comms');

    await page.getByTitle('Write to a').click();
    await eventually(shown).toEqual(['psst']);
    await box.fill('heard you');
    await box.press('Enter');
    await eventually(shown).toEqual(['psst', 'heard you']);
    expect(await heard('a')).toEqual(['heard you']);
    expect(await page.title()).toBe('(1) Direct messages · agent-comms');
  });

  test('Enter opens metadata, and a mention of nobody is pointed out until the next edit', async () => {
    const store = sqliteStore();
    await (await roomWith(store, 'a')).say('a', 'with data', { metadata: { k: 1 } });
    const { page, box } = await open(store);
    await page.locator('summary').press('Enter');
    await page.locator('details[open]').waitFor();
    expect(page.url()).not.toContain('thread');

    await box.fill('@a @typo hello');
    await box.press('Enter');
    await page.getByText('not in this room: typo.').waitFor();
    await box.fill('again');
    await page.locator('.problem').waitFor({ state: 'detached' });
  });

  test('the Enter that confirms Japanese input sends nothing', async () => {
    const store = sqliteStore();
    const { heard } = await roomWith(store, 'a');
    const { page, box, shown } = await open(store);
    await box.focus();
    const input = await page.context().newCDPSession(page);
    await input.send('Input.imeSetComposition', { text: 'かいぎ', selectionStart: 3, selectionEnd: 3 });
    await input.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 13 });
    await input.send('Input.insertText', { text: '会議' });
    // Safari's order: the key comes after the composition has ended.
    await input.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 });
    await box.press('Shift+Enter');
    await page.keyboard.insertText('です');
    await box.press('Enter');
    await eventually(shown).toEqual(['会議\nです']);
    expect(await heard('a')).toEqual(['会議\nです']);
  });

  test('a post whose answer is lost keeps its text, and is not stored twice', async () => {
    const store = sqliteStore();
    const { heard } = await roomWith(store, 'a');
    const { page, box } = await open(store);
    await page.route('**/api/messages', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await box.fill('once');
    await box.press('Enter');
    await page.getByText('Not sent').waitFor();
    await box.press('Enter');
    await eventually(() => box.inputValue()).toBe('');
    expect(await heard('a')).toEqual(['once']);
  });

  test('it reconnects by itself and misses nothing; after a restart it asks for the new link', async () => {
    const store = sqliteStore();
    const { say } = await roomWith(store, 'a');
    const { page, box, shown, link, ui, start } = await open(store);
    await box.fill('a draft');
    await page.route('**/api/**', (route) => route.abort());
    await say('a', 'one');
    await page.getByText('Reconnecting').waitFor();
    await say('a', 'two');
    await page.unroute('**/api/**');
    await eventually(shown).toEqual(['one', 'two']);

    ui.kill();
    await once(ui, 'exit');
    await say('a', 'three');
    const restarted = await start('--port', new URL(link).port);
    await page.getByRole('alert').getByText('from an earlier run').waitFor();
    await page.goto(restarted.link);
    await eventually(shown).toEqual(['one', 'two', 'three']);
    await page.reload();
    await eventually(() => box.inputValue()).toBe('a draft');
  });
});
