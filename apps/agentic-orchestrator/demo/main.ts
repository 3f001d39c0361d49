import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isConfined } from '../test/stage/stage.ts';
import { demoDeployment } from './deployment.ts';
import { demoRepairedRun } from './repaired-run.ts';

console.log(`
## agentic-orchestrator

SCRIPTED: GitHub is a local stand-in and the model plays a script, so this shows the machinery and says nothing
of how well a real model solves issues. git, the lint, the type check and the tests are real.
${isConfined ? 'The code runs in the sandbox.' : 'No sandbox was found, so it is WAIVED here (AGENTIC_SANDBOX=none).'}`);

const scratch = mkdtempSync(join(tmpdir(), 'troika-'));
process.env.TMPDIR = scratch;
try {
  await demoRepairedRun();
  await demoDeployment();
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}
