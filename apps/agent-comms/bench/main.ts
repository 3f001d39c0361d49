// `pnpm bench [PART…]`. The part `prepare` only builds the large store that `scale` needs.
import { rmSync } from 'node:fs';
import { tempFolder } from '@troika-mcp/testkit';
import { type Row, startReport } from '@troika-mcp/testkit/bench';
import { page } from './page.ts';
import { postgres } from './postgres.ts';
import { scale, storeOf } from './scale.ts';
import { sending, waking } from './traffic.ts';

const PARTS: Record<string, () => Promise<Row[]>> = {
  prepare: () => storeOf(1_000_000).then(() => []),
  sending,
  waking,
  scale,
  postgres,
  page,
};

const scratch = tempFolder();
process.env.TMPDIR = scratch;
process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));

const report = startReport('agent-comms');
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) {
  const part = PARTS[name];
  if (!part) throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}.`);
  for (const row of await part()) report(row);
}
