import { errnoOf, messageOf } from '@troika-mcp/core/validation';
import pg from 'pg';
import { PassingError, StorageError } from '../errors.ts';

const CONNECT_TIMEOUT_MS = 10_000;
/** Ends a connection whose server has vanished without closing it. */
const QUERY_TIMEOUT_MS = 120_000;
/** Connection faults, too many clients, a lock not had in time, a shutdown or start-up, an idle transaction ended. */
const PASSING_STATES = /^(08|53300|55P03|57P0[1235]|25P03)/;
const NO_PASSWORD = /client password must be a/;
const NUMBER_TYPES: number[] = [pg.types.builtins.INT8, pg.types.builtins.NUMERIC];

const types: pg.CustomTypesConfig = {
  // Counts, sums and times come back as numbers, as they do from SQLite.
  getTypeParser: (id) => (NUMBER_TYPES.includes(id) ? Number : pg.types.getTypeParser(id)),
};

function parseUrl(text: string): URL {
  // The driver also takes a user without a host, for a Unix socket.
  const url = URL.parse(text.replace('@/', '@localhost/'));
  // An `@` further on means that part of the password was taken for the host or the path.
  if (url && /^postgres(ql)?:$/.test(url.protocol) && !`${url.pathname}${url.search}${url.hash}`.includes('@'))
    return url;
  throw new StorageError('The database URL is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE.', {
    next: 'Percent-encode any of / ? # @ in the password.',
  });
}

/** The way to one PostgreSQL database. Its URL, which may hold a password, goes no further than the driver. */
export class Server {
  readonly #app: string;
  readonly #url: string;
  readonly #label: string;
  #reached = false;

  constructor(app: string, url: string) {
    const { host, pathname } = parseUrl(url);
    this.#app = app;
    this.#url = url;
    this.#label = `PostgreSQL at ${host}${pathname}`;
  }

  /** `onEnd` runs when the connection is lost or closed, perhaps twice. */
  async connect(purpose: string, onEnd: () => void): Promise<Connection> {
    const client = new pg.Client({
      connectionString: this.#url,
      fallback_application_name: `${this.#app} ${purpose}`,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      query_timeout: QUERY_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: CONNECT_TIMEOUT_MS,
      // Queries started together travel together.
      pipeline: true,
      types,
    });
    await client.on('error', onEnd).on('end', onEnd).connect();
    this.#reached = true;
    return client as Connection;
  }

  /** A server that has never answered is more likely mistyped than restarting, so that fails at once. */
  failure(error: unknown): StorageError {
    if (error instanceof StorageError) return error;
    if (NO_PASSWORD.test(messageOf(error))) {
      return new StorageError(`${this.#label} needs a password.`, { next: 'Set PGPASSWORD, or put it in the URL.' });
    }
    const message = `${this.#label} failed: ${messageOf(error) || errnoOf(error)}.`;
    const passing = error instanceof pg.DatabaseError ? PASSING_STATES.test(error.code ?? '') : this.#reached;
    if (passing) return new PassingError(message, { next: 'Nothing was changed. Try again.' });
    return new StorageError(message, { next: this.#reached ? undefined : 'Check the URL, and that the server is up.' });
  }
}

/** The driver's types leave out the server's process id, and the methods that let this process end. */
export type Connection = pg.Client & { processID: number; ref(): void; unref(): void };

export async function hangUp(connection: Connection | undefined): Promise<void> {
  connection?.ref();
  await connection?.end().catch(() => {});
}
