// `pnpm bench` runs every part but the soak; `tsx bench/main.ts calls start` runs those named.
import { rmSync } from 'node:fs';
import { startReport } from '@troika-mcp/testkit/bench';
import { benchCalls, benchParallel, benchSandbox } from './calls.ts';
import { workspace } from './contestants.ts';
import { benchLargeOutput } from './large-output.ts';
import { benchScale, benchSoak } from './scale.ts';
import { benchStart } from './start.ts';

const parts = {
  calls: benchCalls,
  output: benchLargeOutput,
  parallel: benchParallel,
  start: benchStart,
  sandbox: benchSandbox,
  scale: benchScale,
  soak: benchSoak,
};
const named = process.argv.slice(2);
const report = startReport('cli-runner');
try {
  for (const [name, run] of Object.entries(parts))
    if (named.length > 0 ? named.includes(name) : name !== 'soak') await run(report);
} finally {
  rmSync(workspace, { recursive: true, force: true, maxRetries: 3 });
}
