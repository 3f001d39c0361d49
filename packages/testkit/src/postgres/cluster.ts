import { type ChildProcess, execFile, execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';

const DEBIAN_VERSIONS = '/usr/lib/postgresql';

function findPrograms(): string | undefined {
  const versions = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS) : [];
  const folders = versions
    .sort((a, b) => Number(b) - Number(a))
    .map((version) => join(DEBIAN_VERSIONS, version, 'bin'));
  return folders.find((folder) => existsSync(join(folder, 'initdb')));
}

/** For `describe.skipIf`. It says what is skipped, and with CI=true it throws instead. */
export function postgresAvailable(what: string): boolean {
  if (findPrograms()) return true;
  const missing = `no PostgreSQL server is installed in ${DEBIAN_VERSIONS} (apt-get install postgresql)`;
  if (process.env.CI === 'true') throw new Error(`Cannot run ${what}: ${missing}.`);
  process.stderr.write(`Skipping ${what}: ${missing}.\n`);
  return false;
}

/** PostgreSQL refuses to run as root. */
function serverAccount(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string): number => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

/** Removes the cluster when its input ends, which also happens if this process is killed. */
function startJanitor(folder: string, account: ReturnType<typeof serverAccount>): ChildProcess {
  const script = 'read -r _; "$0" stop -D "$1/data" -m immediate; rm -rf "$1"';
  const args = ['-c', script, join(findPrograms() ?? '', 'pg_ctl'), folder];
  return spawn('sh', args, { cwd: '/', detached: true, stdio: ['pipe', 'ignore', 'ignore'], ...account });
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A throw-away PostgreSQL server on loopback, with a password and its usual durability. */
export class Cluster {
  readonly password: string = randomUUID();
  readonly port: number;
  // Not under TMPDIR, which the tests keep closed to other accounts.
  readonly #folder = mkdtempSync('/tmp/troika-postgres-');
  readonly #account = serverAccount();
  readonly #janitor = startJanitor(this.#folder, this.#account);
  readonly #removed = once(this.#janitor, 'exit');
  #databases = 0;

  static async start(): Promise<Cluster> {
    const cluster = new Cluster(await freePort());
    try {
      await cluster.#create();
      await cluster.resume();
      return cluster;
    } catch (error) {
      await cluster.stop();
      throw error;
    }
  }

  private constructor(port: number) {
    this.port = port;
  }

  /** Creates an empty database and returns its URL. */
  async newDatabase(): Promise<string> {
    const name = `test_${++this.#databases}`;
    await this.sql(`create database ${name}`);
    return this.#url(name);
  }

  /** Runs one statement as the superuser and returns what `psql` prints of its rows. */
  async sql(statement: string, url: string = this.#url('postgres')): Promise<string> {
    return (await this.#run('psql', ['--no-psqlrc', '-At', '-c', statement, url])).trim();
  }

  /** `immediate` is a crash: the next start recovers from the log. */
  async halt(mode: 'fast' | 'immediate' = 'fast'): Promise<void> {
    await this.#run('pg_ctl', ['stop', '-D', 'data', '-m', mode]);
  }

  async resume(): Promise<void> {
    const settings = `-p ${this.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=200`;
    await this.#run('pg_ctl', ['start', '-D', 'data', '-l', 'log', '-o', settings]);
  }

  /** Ends the server and removes its data. */
  async stop(): Promise<void> {
    this.#janitor.stdin?.end();
    await this.#removed;
  }

  #url(database: string): string {
    return `postgres://troika:${this.password}@127.0.0.1:${this.port}/${database}`;
  }

  async #create(): Promise<void> {
    if (this.#account) chownSync(this.#folder, this.#account.uid, this.#account.gid);
    writeFileSync(join(this.#folder, 'password'), this.password, { mode: 0o644 });
    const access = ['-U', 'troika', '--pwfile', 'password', '--auth', 'scram-sha-256'];
    await this.#run('initdb', ['-D', 'data', '--no-sync', '-E', 'UTF8', '--locale', 'C.UTF-8', ...access]);
  }

  async #run(program: string, args: string[]): Promise<string> {
    const options = { cwd: this.#folder, env: { PATH: process.env.PATH }, ...this.#account };
    return (await promisify(execFile)(join(findPrograms() ?? '', program), args, options)).stdout;
  }
}
