// `pnpm bench` runs every part but `soak`; `tsx bench/main.ts agents parallel` runs those named.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startReport } from '@troika-mcp/testkit/bench';
import { isConfined } from '../test/stage/stage.ts';
import { benchAgents, benchLargeRepository } from './agents.ts';
import { benchDeployment } from './deployment.ts';
import { benchKpis } from './kpis.ts';
import { benchParallel } from './parallel.ts';
import { benchLargeDiff, benchSoak } from './scale.ts';
import { benchWorkers } from './workers.ts';

const parts = {
  agents: benchAgents,
  large: benchLargeRepository,
  diff: benchLargeDiff,
  parallel: benchParallel,
  deployment: benchDeployment,
  kpis: benchKpis,
  workers: benchWorkers,
};
const named = process.argv.slice(2);
const report = startReport(`agentic-orchestrator${isConfined ? '' : ' (no sandbox)'}`);
const scratch = mkdtempSync(join(tmpdir(), 'troika-'));
process.env.TMPDIR = scratch;
try {
  for (const [name, run] of Object.entries(parts)) if (named.length === 0 || named.includes(name)) await run(report);
  if (named.includes('soak')) await benchSoak(report);
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}
