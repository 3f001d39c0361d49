import { type DatabaseConnection, DummyDriver, Kysely } from 'kysely';
import type { Backend } from './backend.ts';

function unsupported(): never {
  throw new TypeError('A store offers queries only: its transactions are `read` and `write`.');
}

/** Kysely over the backend's one connection. Transactions stay with the store. */
export function queryBuilder<Schema>(backend: Backend): Kysely<Schema> {
  const connection: DatabaseConnection = { executeQuery: (query) => backend.execute(query), streamQuery: unsupported };
  const driver = Object.assign(new DummyDriver(), {
    acquireConnection: async () => connection,
    beginTransaction: unsupported,
  });
  return new Kysely({
    dialect: {
      createAdapter: () => backend.adapter,
      createQueryCompiler: () => backend.compiler,
      createDriver: () => driver,
      createIntrospector: unsupported,
    },
  });
}
