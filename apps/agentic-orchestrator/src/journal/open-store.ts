import { Store } from '@troika-mcp/store';
import { statePath } from '../settings/environment.ts';
import { MIGRATIONS, type Tables } from './tables.ts';

export type JournalStore = Store<Tables>;

export function openStore(): JournalStore {
  return new Store({
    app: 'agentic_orchestrator',
    location: { file: statePath('journal.db') },
    migrations: MIGRATIONS,
  });
}
