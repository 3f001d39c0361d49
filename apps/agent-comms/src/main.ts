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
  open: openService,
  extend: addCommands,
});
