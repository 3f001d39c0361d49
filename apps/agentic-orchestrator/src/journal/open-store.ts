import { Store } from '@troika-mcp/store';
import { databaseUrl, statePath } from '../settings/environment.ts';
import { SCHEMA } from './shared-tables.ts';
import { MIGRATIONS, type Tables } from './tables.ts';

export type JournalStore = Store<Tables>;

export function openStore(): JournalStore {
  const url = databaseUrl();
  return new Store({
    app: SCHEMA,
    location: url ? { url } : { file: statePath('journal.db') },
    migrations: MIGRATIONS,
  });
}
