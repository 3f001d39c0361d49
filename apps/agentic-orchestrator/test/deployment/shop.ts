import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { type Files, isRunning, tempFolder, writeFiles } from '@troika-mcp/testkit';
import { Stage, type StageOptions, tinyProject } from '../stage/stage.ts';

/** `mode` says how a version behaves: healthy, sick, or fading after two replies. */
const SERVER = `import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
const { HOST_FOLDER: host, AGENTIC_COMMIT: commit } = process.env;
let replies = 0;
const server = createServer((request, response) => {
  console.log('asked for', request.url);
  if (request.url === '/version') return response.end(JSON.stringify({ commit: commit.slice(0, 8) }));
  const mode = readFileSync('mode', 'utf8');
  const isWell = mode !== 'sick' && !(mode === 'fading' && ++replies > 2) && !existsSync(host + '/outage');
  response.writeHead(isWell ? 200 : 503).end(isWell ? 'open for business' : 'closed');
}).listen(0, '127.0.0.1', () => writeFileSync(host + '/port', String(server.address().port)));
setInterval(() => existsSync(host) || process.exit(), 1000);
`;

const DEPLOY = `host=$HOST_FOLDER
echo "$(git rev-parse HEAD)" >> "$host/deployed"
env > "$host/env"
if [ "$(cat mode)" = unbuildable ]; then echo "error: no build with $SHOP_LOGIN"; exit 3; fi
if [ -e "$host/pid" ]; then kill -9 "$(cat "$host/pid")"; rm -f "$host/pid" "$host/port"; fi
if [ -e "$host/stall" ]; then rm "$host/stall"; echo $$ > "$host/stalled"; exec sleep 600; fi
node server.mjs &
echo $! > "$host/pid"
until [ -s "$host/port" ]; do sleep 0.02; done
`;

/** A machine with a fixed address in front of whichever version of the app its deploy command has started. */
export class Host {
  readonly folder: string = tempFolder();
  url = '';
  readonly #front = createServer((request, response) => {
    const port = Number(this.read('port'));
    if (!port) return void response.destroy();
    forward({ host: '127.0.0.1', port, path: request.url, agent: false }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode ?? 502));
    })
      .on('error', () => response.destroy())
      .end();
  });

  async start(): Promise<this> {
    await once(this.#front.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.#front.address() as AddressInfo).port}`;
    return this;
  }

  /** Its entry in `environments`. */
  settings({ health, ...more }: Record<string, unknown> = {}): object {
    const quick = { path: '/health', text: 'open', attempts: 3, intervalSeconds: 0.02, stableSeconds: 0 };
    const deploy = `HOST_FOLDER='${this.folder}' sh deploy.sh`;
    return { url: this.url, deploy, health: { ...quick, ...(health as object) }, ...more };
  }

  read(name: string): string {
    return existsSync(join(this.folder, name)) ? readFileSync(join(this.folder, name), 'utf8').trim() : '';
  }

  /** `outage` makes every version unhealthy; `stall` hangs the next deploy command with the app stopped. */
  cause(trouble: 'outage' | 'stall'): void {
    writeFiles(this.folder, { [trouble]: '' });
  }

  /** The commit of each checkout in which the deploy command has run. */
  get deployed(): string[] {
    return this.read('deployed').split('\n').filter(Boolean);
  }

  async isServing(commit: string): Promise<boolean> {
    const reply = await fetch(`${this.url}/version`).catch(() => undefined);
    return (await reply?.text())?.includes(commit.slice(0, 8)) === true;
  }

  close(): void {
    const app = Number(this.read('pid'));
    if (app && isRunning(app)) process.kill(app, 'SIGKILL');
    rmSync(this.folder, { recursive: true, force: true });
    this.#front.close().closeAllConnections();
  }
}

export interface ShopOptions extends StageOptions {
  staging?: Record<string, unknown> | false;
  production?: Record<string, unknown>;
  config?: object;
}

/** A repository whose app really runs, with a host for each environment. */
export class Shop {
  readonly stage: Stage;
  readonly staging: Host;
  readonly production: Host;
  #branches = 0;

  private constructor(stage: Stage, staging: Host, production: Host) {
    this.stage = stage;
    this.staging = staging;
    this.production = production;
  }

  static async start({ staging, production, config, files, ...options }: ShopOptions = {}): Promise<Shop> {
    const [first, second] = [await new Host().start(), await new Host().start()];
    const environments = {
      staging: staging === false ? undefined : first.settings(staging),
      production: second.settings(production),
    };
    const app = { 'server.mjs': SERVER, 'deploy.sh': DEPLOY, mode: 'healthy' };
    const all = { ...tinyProject({ environments, ...config }), ...app, ...files };
    return new Shop(await Stage.start({ files: all, ...options }), first, second);
  }

  /** An open pull request, with its head commit. */
  propose(mode = 'healthy', files: Files = {}): { number: number; commit: string } {
    const developer = this.stage.github.as('developer');
    const branch = `change-${++this.#branches}`;
    const commit = developer.commit({ mode, [`${branch}.md`]: branch, ...files }, { branch });
    return { number: developer.openPull({ head: branch }).number, commit };
  }

  /** A merged pull request, with its merge commit. */
  merge(mode = 'healthy', files: Files = {}): { number: number; commit: string } {
    const { number } = this.propose(mode, files);
    return { number, commit: this.stage.github.as('maintainer').merge(number) };
  }

  /** Each deployment on GitHub, oldest first, with the state that it ended in. */
  get records(): [commit: string, state: string | undefined][] {
    return this.stage.github.repo.deployments.map(({ deployment, statuses }) => [
      deployment.sha,
      statuses.findLast(({ state }) => state !== 'inactive')?.state,
    ]);
  }

  async close(): Promise<void> {
    this.staging.close();
    this.production.close();
    await this.stage.close();
  }
}
