#!/usr/bin/env node
import { fileURLToPath } from 'node:url';
import { runServer } from '@troika-mcp/core/mcp';
import manifest from '../package.json' with { type: 'json' };
import { addCommands } from './commands/index.ts';
import { Catalogue } from './definitions/catalogue.ts';
import { APP, addFlags, type Flags } from './flags.ts';
import { openService } from './service.ts';

const catalogue = new Catalogue(fileURLToPath(new URL('tools', import.meta.url)));

await runServer<Flags>({
  name: APP,
  version: manifest.version,
  description: 'Turns command-line tools into typed MCP tools, and runs them in the background.',
  needsWorkspace: true,
  // No token: every command that it runs could read one.
  init: { settings: ['SSH_AUTH_SOCK'] },
  open: (host) => openService(host, catalogue),
  extend(commandLine) {
    addFlags(commandLine.program);
    addCommands(commandLine, catalogue);
  },
});
