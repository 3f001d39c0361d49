import { expect, test } from 'vitest';
import { eventually, range, roomWith, sqliteStore } from '../databases.ts';
import { inChromium } from './browser.ts';

const COUNT = 500;
const line = (n) => `line ${n}.`;

async function longRoom() {
  const record = (n) => JSON.stringify({ id: `m${n}`, agentName: 'a', message: line(n), timestamp: new Date(n) });
  const store = sqliteStore({ 'rooms/long/messages.jsonl': range(COUNT).map(record).join('\n') });
  const { api, say } = await roomWith(store);
  await api.enterRoom('a', 'long');
  return { store, api, say: (message) => say('a', message, { roomName: 'long' }) };
}

/** Scrolls to one end until `last` is there, checking on the way that the window is bounded and has no gap. */
async function scrollUntil({ page, shown }, top, last) {
  await expect
    .poll(
      async () => {
        await page.getByRole('log').evaluate((list, top) => list.scrollTo({ top }), top);
        const lines = await shown();
        const first = Number(/\d+/.exec(lines[0]));
        expect.soft(lines).toEqual(range(Math.min(lines.length, 180)).map((n) => line(first + n)));
        return lines;
      },
      { timeout: 40_000 },
    )
    .toContain(line(last));
}

const topOf = async (page, n) => (await page.getByRole('log').getByText(line(n)).boundingBox()).y;

inChromium((open) => {
  test('the whole history can be scrolled through, in a room and in a search', async () => {
    const opened = await open((await longRoom()).store);
    const { page, shown } = opened;
    for (const query of ['', 'line']) {
      await page.getByLabel('Search messages').fill(query);
      await page.keyboard.press('Enter');
      await eventually(async () => (await shown()).slice(-61)).toEqual(range(60).map((n) => line(COUNT - 60 + n)));
      await scrollUntil(opened, 0, 0);
      await scrollUntil(opened, 1e6, COUNT - 1);
    }
  });

  test('a reader who has scrolled up is not moved by older or newer messages', async () => {
    const { store, api, say } = await longRoom();
    const { page, shown } = await open(store);
    await eventually(shown).toContain(line(COUNT - 1));
    const top = await page.getByRole('log').evaluate((list) => {
      list.scrollTop = 200;
      return list.querySelectorAll('.text')[10].getBoundingClientRect().y;
    });
    await eventually(shown).toHaveLength(120);
    await say('news');
    await page.locator('.jump.news').waitFor();
    expect(Math.abs((await topOf(page, COUNT - 50)) - top)).toBeLessThan(2);

    await page.getByRole('button', { name: 'Jump to latest' }).click();
    await eventually(shown).toContain('news');
    await say('more');
    await eventually(shown).toContain('more');
    const below = (list) => list.scrollHeight - list.scrollTop - list.clientHeight;
    expect(await page.getByRole('log').evaluate(below)).toBeLessThan(2);

    await page.getByRole('log').evaluate((list) => list.scrollBy(0, -100));
    await page.locator('.jump').waitFor();
    await api.clearRoomMessages('long');
    await eventually(shown).toEqual([]);
  });

  test.each([0, 250])('search result %i opens where it was said', async (n) => {
    const { page, shown, focused } = await open((await longRoom()).store);
    await page.getByLabel('Search messages').fill(line(n));
    await page.keyboard.press('Enter');
    await eventually(shown).toEqual([line(n)]);
    await page.locator('article').press('Enter');
    await eventually(shown).toContain(line(n + 1));
    expect(await focused()).toContain(line(n));
    expect(await topOf(page, n)).toSatisfy((y) => y > 0 && y < 600);
  });
});
