// `pnpm bench [PART…]`; `soak`, `bulk` and `postgres-scale` run only when named.
// The part `prepare` only builds the large store that `scale` needs.
import { rmSync } from 'node:fs';
import { tempFolder } from '@troika-mcp/testkit';
import { type Row, startReport } from '@troika-mcp/testkit/bench';
import { breadth } from './breadth.ts';
import { bulk } from './bulk.ts';
import { page } from './page.ts';
import { postgres, postgresScale } from './postgres.ts';
import { scale, storeOf } from './scale.ts';
import { soakServer } from './soak.ts';
import { sending, waking } from './traffic.ts';

const PARTS: Record<string, () => Promise<Row[]>> = {
  prepare: () => storeOf(1_000_000).then(() => []),
  sending,
  waking,
  scale,
  postgres,
  page,
  breadth,
};
const USUAL = Object.keys(PARTS);
Object.assign(PARTS, { bulk, soak: soakServer, 'postgres-scale': postgresScale });

const scratch = tempFolder();
process.env.TMPDIR = scratch;
process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));

const report = startReport('agent-comms');
for (const name of process.argv.length > 2 ? process.argv.slice(2) : USUAL) {
  const part = PARTS[name];
  if (!part) throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}.`);
  for (const row of await part()) report(row);
}
