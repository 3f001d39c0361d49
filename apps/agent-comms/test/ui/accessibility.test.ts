import axe from 'axe-core';
import { expect, test } from 'vitest';
import { stageScene } from '../../scripts/scene.ts';
import { eventually, roomWith, sqliteStore } from '../databases.ts';
import { inChromium } from './browser.ts';

async function violations(page) {
  const found = await page.evaluate('axe.run().then((result) => result.violations)');
  return found.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}

inChromium((open) => {
  test.each(['light', 'dark'])('axe finds no fault in the %s page', async (colorScheme) => {
    const store = sqliteStore();
    const meanwhile = await stageScene(store.api());
    const { page } = await open(store, { colorScheme });
    await page.locator('.claim').first().waitFor();
    await meanwhile();
    await page.locator('.badge').waitFor();
    await page.evaluate(axe.source);
    expect(await violations(page)).toEqual([]);
    await page.getByRole('button', { name: '2 replies' }).click();
    await page.locator('.thread article').first().waitFor();
    expect(await violations(page)).toEqual([]);
    await page.getByLabel('Search messages').fill('retry');
    await page.keyboard.press('Enter');
    await page.locator('mark').first().waitFor();
    expect(await violations(page)).toEqual([]);
  });

  test('the keyboard alone can read, reply, mention and search, and news is announced', async () => {
    const store = sqliteStore();
    const { say, heard } = await roomWith(store, 'builder');
    await say('builder', 'first');
    const { page, shown, focused } = await open(store);
    await eventually(shown).toEqual(['first']);
    await say('builder', 'second');
    await eventually(shown).toEqual(['first', 'second']);
    expect(await page.locator('body > [aria-live]').textContent()).toBe('builder: second');

    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press('Tab', 'Tab', 'Tab', 'Tab');
    expect(await focused()).toBe('Messages in r');
    await press('ArrowUp', 'ArrowUp', 'Enter');
    await eventually(focused).toBe('Reply in the thread');
    await press('@', 'b', 'Tab', 'o', 'k', 'Enter');
    await eventually(() => shown('.thread')).toEqual(['first', '@builder ok']);
    expect(await heard('builder')).toEqual(['@builder ok']);
    await press('Escape');
    await eventually(focused).toContain('first');
    await press('/', 's', 'e', 'c', 'Enter');
    await eventually(shown).toEqual(['second']);
    await press('Escape');
    await eventually(shown).toHaveLength(3);
  });

  test('a narrow window shows one pane at a time, and none is wider than it', async () => {
    const store = sqliteStore();
    const name = 'w'.repeat(50);
    const { api, say } = await roomWith(store, name);
    await say(name, 'x'.repeat(500));
    await api.claim({ agentName: name, roomName: 'r', resources: ['y'.repeat(200)] });
    const { page, focused } = await open(store, { viewport: { width: 320, height: 600 } });
    const fills = async (pane) => {
      await eventually(() => page.locator(pane).boundingBox()).toMatchObject({ x: 0, width: 320 });
      const overflowing = (all) => all.filter((one) => one.scrollWidth > one.clientWidth).length;
      expect(await page.locator('body, .list, .places, .sections, .bar').evaluateAll(overflowing)).toBe(0);
    };
    await page.locator('article').waitFor();
    await fills('main');
    await page.getByTitle('Members and claims').press('Enter');
    await fills('.details');
    expect(await focused()).toBe('Members and claims');
    await page.keyboard.press('Escape');
    await page.locator('article').press('Enter');
    await fills('.thread');
    await page.keyboard.press('Escape');
    await fills('main');
    await page.keyboard.press('/');
    await fills('nav');
    await eventually(focused).toBe('Search messages');
    await page.getByRole('link', { name: 'Direct messages' }).click();
    await fills('main');
  });
});
