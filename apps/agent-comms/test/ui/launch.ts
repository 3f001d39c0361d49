// Shared by the tests, the benchmark and the screenshot.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { findProgram } from '@troika-mcp/core/process';
import { builtServer } from '@troika-mcp/testkit';
import { type Browser, chromium } from 'playwright-core';

const MISSING = 'neither chromium nor google-chrome is on PATH (apt-get install chromium)';

const executablePath = ['chromium', 'chromium-browser', 'google-chrome']
  .map((name) => findProgram(name, '.'))
  .find(Boolean);

export function chromiumAvailable(what: string): boolean {
  if (executablePath) return true;
  if (process.env.CI === 'true') throw new Error(`Cannot run ${what}: ${MISSING}.`);
  process.stderr.write(`Skipping ${what}: ${MISSING}.\n`);
  return false;
}

/** A browser that can reach nothing but the loopback address. */
export function launchChromium(): Promise<Browser> {
  if (!executablePath) throw new Error(`There is no browser: ${MISSING}.`);
  const offline = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--no-proxy-server', '--disable-quic'];
  return chromium.launch({
    executablePath,
    args: [...offline, '--disable-gpu', '--disable-lcd-text', '--disable-sync'],
  });
}

/** The built `agent-comms ui`, once it has printed its link. */
export async function launchUi(env: NodeJS.ProcessEnv, ...args: string[]): Promise<{ link: string; ui: ChildProcess }> {
  const ui = spawn(process.execPath, [builtServer('agent-comms'), 'ui', ...args], { env });
  const [link] = await Promise.race([once(createInterface(ui.stdout), 'line'), once(ui, 'exit')]);
  if (typeof link !== 'string') throw new Error(`agent-comms ui has ended: ${ui.stderr.read()}`);
  return { link, ui };
}
