import { postgresAvailable } from '@troika-mcp/testkit/postgres';
import { beforeEach, describe, vi } from 'vitest';
import { everyStage } from '../stage/for-tests.ts';
import { startWorker, useCluster } from './team.ts';

// The tests that rest on the journal, unchanged, with each run done by a worker in a clone of its own.
describe.skipIf(!postgresAvailable('the behaviour suite on PostgreSQL'))('on PostgreSQL', async () => {
  const cluster = useCluster();
  beforeEach(async () => {
    vi.stubEnv('AGENTIC_DATABASE_URL', await cluster().newDatabase());
  });
  everyStage.prepare = async (stage) => {
    stage.env = { AGENTIC_DATABASE_URL: process.env.AGENTIC_DATABASE_URL };
    await startWorker(stage, [], stage.state);
  };

  await import('../journal/lease.test.ts');
  await import('../journal/forget.test.ts');
  await import('../end-to-end/issues.test.ts');
  await import('../end-to-end/pull-requests.test.ts');
  await import('../reports/reports.test.ts');
});
