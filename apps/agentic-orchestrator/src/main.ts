#!/usr/bin/env node
import { runServer } from '@troika-mcp/core/mcp';
import manifest from '../package.json' with { type: 'json' };
import { addCommands } from './commands/index.ts';
import { openService } from './service.ts';
import { APP, variable } from './settings/environment.ts';

await runServer({
  name: APP,
  version: manifest.version,
  description: 'Takes a GitHub issue to a reviewed pull request.',
  needsWorkspace: !variable('GITHUB_REPOSITORY') && !variable('GITHUB_REPOSITORY_PATH'),
  init: {
    secrets: ['GITHUB_TOKEN', 'ANTHROPIC_API_KEY'],
    settings: [
      'ANTHROPIC_BASE_URL',
      'GITHUB_API_URL',
      'GITHUB_REPOSITORY',
      'GITHUB_REPOSITORY_PATH',
      'AGENTIC_SANDBOX',
      'AGENTIC_SANDBOX_READ',
    ],
  },
  open: openService,
  extend: addCommands,
});
