import { tempFolder } from '@troika-mcp/testkit';
import { onTestFinished } from 'vitest';
import { Database } from '../src/storage/database.ts';
import { range, type TestStore } from './databases.ts';

/** An old data folder whose room `r` holds `count` messages that its member `b` has not read. */
export function oldFolderOf(count: number, message: string) {
  const line = (n) => JSON.stringify({ id: `old-${n}`, agentName: 'a', message, timestamp: new Date(1) });
  return tempFolder({
    'rooms/r/presence.json': { users: { b: { status: 'online', joinedAt: new Date(0) } } },
    'rooms/r/messages.jsonl': range(count).map(line).join('\n'),
  });
}

/** Steps on a connection of their own. `meanwhile` runs once, after the first step that changes the messages. */
export function stepsWith(store: TestStore, meanwhile: () => Promise<unknown>) {
  const database = new Database(store.folder, store.databaseUrl);
  let ran = false;
  onTestFinished(async () => {
    await database.close();
    if (!ran) throw new Error('The task took no second step.');
  });
  const count = async () => (await database.read(({ db }) => db.selectFrom('messages').select('seq').execute())).length;
  let first: number | undefined;
  return async (job) => {
    first ??= await count();
    if (!ran && (await count()) !== first) {
      ran = true;
      await meanwhile();
    }
    return database.write(job);
  };
}
