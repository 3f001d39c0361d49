#!/usr/bin/env node
import { runServer } from '@troika-mcp/core/mcp';
import manifest from '../package.json' with { type: 'json' };
import { addCommands } from './commands/index.ts';
import { openService } from './service.ts';
import { APP, SECRET_URLS, variable } from './settings/environment.ts';

await runServer({
  name: APP,
  version: manifest.version,
  description: 'Takes a GitHub issue to a reviewed pull request.',
  needsWorkspace: !variable('GITHUB_REPOSITORY') && !variable('GITHUB_REPOSITORY_PATH'),
  init: {
    secrets: ['GITHUB_TOKEN', 'ANTHROPIC_API_KEY', ...SECRET_URLS],
    settings: [
      'ANTHROPIC_BASE_URL',
      'GITHUB_API_URL',
      'GITHUB_REPOSITORY',
      'GITHUB_REPOSITORY_PATH',
      'AGENTIC_SANDBOX',
      'AGENTIC_SANDBOX_READ',
      'AGENTIC_LOG',
      'AGENTIC_ROOM',
      'AGENTIC_COMMS_PATH',
      'AGENT_COMM_DATA_DIR',
      'SENTRY_ENVIRONMENT',
    ],
    steps: [
      {
        flag: '--github',
        description: 'write the workflow that runs the agents in GitHub Actions',
        run: async (request) => (await import('./actions/write-workflow.ts')).writeWorkflow(request),
      },
    ],
  },
  open: openService,
  extend: addCommands,
});
