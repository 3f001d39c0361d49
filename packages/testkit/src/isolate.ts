import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

// Runs before each test file: no test may see the developer's keys, settings or stored data.
const PERSONAL = /^(ANTHROPIC_|GITHUB_|GH_|GIT_|AGENTIC_|AGENT_COMM_|SENTRY_|CLAUDE_|XDG_)/;
for (const name of Object.keys(process.env)) if (PERSONAL.test(name)) delete process.env[name];
// pnpm sets this for vitest, and it would let a server find modules that a user's cannot.
delete process.env.NODE_PATH;

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'troika-')));
Object.assign(process.env, {
  TMPDIR: scratch,
  XDG_CONFIG_HOME: join(scratch, 'config'),
  XDG_STATE_HOME: join(scratch, 'state'),
  AGENT_COMM_DATA_DIR: join(scratch, 'comms'),
  GIT_CONFIG_GLOBAL: join(scratch, 'gitconfig'),
  GIT_CONFIG_NOSYSTEM: '1',
});

afterAll(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
