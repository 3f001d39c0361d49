import { cpSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { tempFolder } from '@troika-mcp/testkit';
import { alternate, median, ms, type Row, timed } from '@troika-mcp/testkit/bench';
import type { Browser, Page } from 'playwright-core';
import { RoomsAPI } from '../src/index.ts';
import { chromiumAvailable, launchChromium, launchUi } from '../test/ui/launch.ts';
import { ROOM } from './agents.ts';
import { storeOf } from './scale.ts';
import { chatLine } from './texts.ts';
import { repeat, within } from './traffic.ts';

const LARGE = 100_000;
const BURST = 2000;
const PAGES_BACK = 100;
/** Long enough for the page to be idle again, as it is between a person's actions. */
const REST_MS = 150;

interface Viewer {
  tab: Page;
  link: string;
  say(message: string): Promise<unknown>;
  close(): Promise<void>;
}

const LIST = "document.querySelector('main .list')";
const FIRST_ID = "document.querySelector('main article')?.dataset.id";
const lastHolds = (text: string): string =>
  `document.querySelector('main article:last-of-type')?.textContent.includes(${JSON.stringify(text)})`;

/** Runs `action` in the page, and resolves once `condition` holds there and the frame that shows it is drawn. */
const drawn = (tab: Page, condition: string, action = ''): Promise<unknown> =>
  tab.evaluate(`new Promise((done) => {
    ${action};
    const check = () => ${condition} && (changes.disconnect(), requestAnimationFrame(() => setTimeout(done)));
    const changes = new MutationObserver(check);
    changes.observe(document, { childList: true, subtree: true });
    check();
  })`);

async function view(browser: Browser, count: number): Promise<Viewer> {
  const folder = tempFolder();
  cpSync(await storeOf(count), folder, { recursive: true });
  const api = new RoomsAPI(folder);
  await api.enterRoom('writer', ROOM.roomName);
  const { link, ui } = await launchUi({ AGENT_COMM_DATA_DIR: folder }, '--agent', 'reader');
  return {
    tab: await browser.newPage(),
    link,
    say: (message) => api.sendMessage({ ...ROOM, agentName: 'writer', message }),
    close: () => api.close().finally(() => ui.kill()),
  };
}

async function opening({ tab, link }: Viewer): Promise<number> {
  await tab.goto('about:blank');
  return timed(() => tab.goto(link, { waitUntil: 'commit' }).then(() => drawn(tab, FIRST_ID)));
}

function arrival({ tab, say }: Viewer): Promise<number> {
  const text = `news at ${performance.now()}`;
  return timed(() => Promise.all([drawn(tab, lastHolds(text)), say(text)]));
}

const pageBack = ({ tab }: Viewer): Promise<number> =>
  timed(() => drawn(tab, `${FIRST_ID} !== first`, `const first = ${FIRST_ID}; ${LIST}.scrollTop = 0`));

async function search({ tab }: Viewer): Promise<number> {
  await drawn(tab, `${FIRST_ID} && !document.querySelector('mark')`, `location.hash = 'place=${ROOM.roomName}'`);
  return timed(() => drawn(tab, "document.querySelector('mark')", "location.hash += '&query=PAY-358'"));
}

async function underStrain(viewer: Viewer): Promise<Row[]> {
  const { tab, say } = viewer;
  const elements = (): Promise<number> => tab.locator('*').count();
  await opening(viewer);
  await repeat(5, () => pageBack(viewer));
  const near = await elements();
  const steps = await repeat(PAGES_BACK - 5, () => pageBack(viewer));
  const far = await elements();
  // The burst comes last: its rows have one sender and so fewer elements, which would skew the counts above.
  await opening(viewer);
  for (let n = 0; n < BURST; n++) await say(chatLine(n));
  const lag = await arrival(viewer);
  const afterBurst = await elements();
  return [
    { measure: `Page: the last of ${BURST} back-to-back sends is drawn`, result: `${ms(lag)}; ${afterBurst} elements` },
    { measure: `Page: each step while scrolling ${PAGES_BACK} pages back`, result: ms(median(steps)) },
    {
      measure: `Page: elements after scrolling ${PAGES_BACK} pages back`,
      result: `${far}; after 5 pages ${near}`,
      target: 'no growth',
      met: far <= near,
    },
  ];
}

export async function page(): Promise<Row[]> {
  if (!chromiumAvailable('the benchmark of the page')) return [{ measure: 'Page', result: 'no Chromium', target: '' }];
  const browser = await launchChromium();
  const [small, large] = [await view(browser, 1000), await view(browser, LARGE)];
  try {
    const rows: Row[] = [];
    for (const [name, measure] of Object.entries({
      'open until the newest messages are drawn': opening,
      'send until it is drawn': arrival,
      'scroll to the top until earlier ones are drawn': pageBack,
      'search until the results are drawn': search,
    })) {
      const turn = (viewer: Viewer) => () => sleep(REST_MS).then(() => measure(viewer));
      const medians = await alternate(13, { small: turn(small), large: turn(large) });
      rows.push(within(1.5, `Page: ${name}, at 100,000 messages`, medians.large, medians.small, 'at 1,000'));
    }
    return [...rows, ...(await underStrain(large))];
  } finally {
    await Promise.all([browser.close(), small.close(), large.close()]);
  }
}
