import { existsSync, realpathSync } from 'node:fs';
import { findServerScript } from '@troika-mcp/core/clients';
import { TroikaError } from '@troika-mcp/core/validation';
import { variable } from '../settings/environment.ts';

/** The script of agent-comms: the one that the user names, or the one installed beside this server or on `PATH`. */
export function findComms(): string {
  const named = variable('AGENTIC_COMMS_PATH');
  const script = named ?? findServerScript('agent-comms', realpathSync(String(process.argv[1])));
  if (script && existsSync(script)) return script;
  const cause = named ? `AGENTIC_COMMS_PATH is ${named}, which does not exist.` : 'agent-comms is not installed.';
  throw new TroikaError('NO_COMMS', cause);
}
