// Checks the built servers with clients that others wrote: `tsx main.ts [CHECK…]`. Linux only.
// The checks run in a network namespace that has nothing but loopback, so no client can reach its maker.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { tempFolder } from '../../packages/testkit/src/index.ts';
import { claudeCode } from './agents/claude-code.ts';
import { codex } from './agents/codex.ts';
import { gemini } from './agents/gemini.ts';
import { checkAgent, checkIdleWake } from './conversation.ts';
import { checkInspector, checkLibrary } from './libraries.ts';
import { installPrograms } from './programs.ts';

const INSIDE = '--inside-namespace';

const CHECKS: Record<string, () => Promise<void>> = {
  inspector: checkInspector,
  'sdk-1': () => checkLibrary('sdk'),
  'sdk-2': () => checkLibrary('client'),
  codex: () => checkAgent(codex),
  'codex-global': () => checkAgent(codex, '--global'),
  gemini: () => checkAgent(gemini),
  'gemini-global': () => checkAgent(gemini, '--global'),
  'claude-code': () => checkAgent(claudeCode),
  'claude-code-global': () => checkAgent(claudeCode, '--global'),
  'claude-code-idle': checkIdleWake,
};

function enterNamespace(names: string[]): void {
  installPrograms();
  const scratch = tempFolder();
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  const self = [process.execPath, ...process.execArgv, String(process.argv[1]), INSIDE, ...names];
  const env = {
    PATH: `${process.env.PATH}:/usr/sbin:/sbin`,
    HOME: process.env.HOME,
    XDG_CACHE_HOME: process.env.XDG_CACHE_HOME,
    TMPDIR: scratch,
  };
  const { status, error } = spawnSync('unshare', ['--net', ...asRoot, ...self], { stdio: 'inherit', env });
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  if (error) throw error;
  process.exitCode = status ?? 1;
}

async function runChecks(names: string[]): Promise<void> {
  execFileSync('ip', ['link', 'set', 'lo', 'up']);
  assert.deepEqual(Object.keys(networkInterfaces()), ['lo']);
  for (const name of names) {
    const start = performance.now();
    try {
      await CHECKS[name]?.();
      console.log(`ok      ${name} (${Math.round((performance.now() - start) / 1000)} s)`);
    } catch (error) {
      console.log(`FAILED  ${name}\n${error}`);
      process.exitCode = 1;
    }
  }
}

const words = process.argv.slice(2);
const names = words.filter((word) => word !== INSIDE);
for (const name of names)
  assert.ok(name in CHECKS, `No check is named ${name}. Known: ${Object.keys(CHECKS).join(', ')}.`);
if (words.includes(INSIDE)) await runChecks(names);
else enterNamespace(names.length > 0 ? names : Object.keys(CHECKS));
