// `pnpm screenshot` redraws the picture in the docs. `pnpm screenshot FOLDER` writes every look there instead.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { repositoryRoot, tempFolder } from '@troika-mcp/testkit';
import type { Page } from 'playwright-core';
import { RoomsAPI } from '../src/index.ts';
import { launchChromium, launchUi } from '../test/ui/launch.ts';
import { PERSON, stageScene } from './scene.ts';

async function everyLook(page: Page, folder: string): Promise<void> {
  const shoot = (name: string): Promise<unknown> => page.screenshot({ path: join(folder, `${name}.png`) });
  await shoot('light');
  await page.emulateMedia({ colorScheme: 'dark' });
  await shoot('dark');
  await page.getByRole('button', { name: '2 replies' }).click();
  await page.getByLabel('Messages in the thread').getByText('All green').waitFor();
  await page.keyboard.type('Thanks @');
  await shoot('thread');
  await page.emulateMedia({ colorScheme: 'light' });
  await page.getByLabel('Search messages').fill('retry');
  await page.keyboard.press('Enter');
  await page.getByText('found').waitFor();
  await shoot('search');
  await page.keyboard.press('Escape');
  await page.setViewportSize({ width: 400, height: 720 });
  await page.getByRole('log').getByText('All green').waitFor();
  await shoot('narrow');
  await page.getByTitle('Members and claims').click();
  await shoot('narrow-details');
}

const data = tempFolder();
const api = new RoomsAPI(data);
const meanwhile = await stageScene(api);
const browser = await launchChromium();
const { link, ui } = await launchUi({ AGENT_COMM_DATA_DIR: data }, '--agent', PERSON);
try {
  const page = await browser.newPage({
    viewport: { width: 1200, height: 640 },
    deviceScaleFactor: 1.25,
    locale: 'en-GB',
  });
  await page.goto(link);
  await page.getByRole('log').getByText('All green').waitFor();
  await meanwhile();
  await page.getByText('reviewer: Ready for your look.').waitFor();
  const [folder] = process.argv.slice(2);
  if (folder) await everyLook(page, folder);
  else await page.screenshot({ path: join(repositoryRoot, 'docs/images/agent-comms-ui.png') });
} finally {
  ui.kill();
  await Promise.all([browser.close(), api.close()]);
  rmSync(data, { recursive: true, force: true, maxRetries: 5 });
}
