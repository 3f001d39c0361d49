// The last act of `pnpm demo`, after each server's own.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isConfined } from '../apps/agentic-orchestrator/test/stage/stage.ts';
import { demoTogether } from './together.ts';

console.log(`
## All three together

SCRIPTED: GitHub is a local stand-in, and both the model and the editor's agent follow a script. The three servers,
their config, the room, git and the tests are real.
${isConfined ? 'The code runs in the sandbox.' : 'No sandbox was found, so it is WAIVED here (AGENTIC_SANDBOX=none).'}`);

// The demo must reach none of your own rooms, webhooks or repositories.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC|GITHUB|AGENTIC|AGENT_COMM|SENTRY|CLAUDE)_/.test(name)) delete process.env[name];
}
const scratch = mkdtempSync(join(tmpdir(), 'troika-'));
process.env.TMPDIR = scratch;
try {
  await demoTogether();
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}
