import { expect, onTestFinished, test, vi } from 'vitest';
import { inheritedVariables } from '../../src/deployment/command-variables.ts';

test.each(['PGPASSWORD', 'AGENT_COMM_DATABASE_URL'])('a command gets %s only if its secrets name it', (name) => {
  vi.stubEnv(name, 'for the database');
  onTestFinished(() => void vi.unstubAllEnvs());
  const given = (secrets) => inheritedVariables({ settings: { secrets }, environments: {} })[name];
  expect([given([]), given([name])]).toEqual([undefined, 'for the database']);
});
