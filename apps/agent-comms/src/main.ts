#!/usr/bin/env node
import { runServer } from '@troika-mcp/core/mcp';
import manifest from '../package.json' with { type: 'json' };
import { type Flags, openService } from './service.ts';
import { addCommands } from './terminal/commands.ts';

await runServer<Flags>({
  name: 'agent-comms',
  version: manifest.version,
  description: manifest.description,
  needsWorkspace: false,
  init: { secrets: ['AGENT_COMM_DATABASE_URL'], settings: ['AGENT_COMM_DATA_DIR'] },
  open: openService,
  extend: addCommands,
});
