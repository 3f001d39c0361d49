import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';
import { chromiumAvailable, launchChromium, launchUi } from './launch.ts';

/** Runs `suite` with a way to open a store's page as `me`. A script error or a breach of the policy fails the test. */
export function inChromium(suite) {
  describe.skipIf(!chromiumAvailable('the tests of the page'))('in Chromium', () => {
    let browser: Awaited<ReturnType<typeof launchChromium>>;
    beforeAll(async () => {
      browser = await launchChromium();
    });
    afterAll(() => browser.close());
    suite(async (store, options = {}) => {
      const start = async (...args) => {
        const started = await launchUi(store.launch([]).env, '--agent', 'me', ...args);
        onTestFinished(() => void started.ui.kill());
        return started;
      };
      const { link, ui } = await start();
      const page = await browser.newPage(options);
      const faults = [];
      page.on('pageerror', (error) => faults.push(error.message));
      page.on('console', (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()));
      onTestFinished(async () => {
        await page.close();
        expect(faults).toEqual([]);
      });
      await page.goto(link);
      return {
        page,
        link,
        ui,
        start,
        box: page.locator('main textarea'),
        shown: (where = 'main') => page.locator(`${where} article .text`).allTextContents(),
        focused: () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent),
      };
    });
  });
}
