import { execFile, execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { builtServer, tempFolder } from '../../packages/testkit/src/index.ts';
import { PROGRAM_PATH } from './programs.ts';

const RUN_LIMIT_MS = 100_000;
export const NOTE = 'The kettle is in the shed.';

/** A new user's home and repository. Programs run there see none of this process's variables. */
export class Project {
  readonly home: string = tempFolder();
  readonly folder: string = tempFolder({ 'note.txt': NOTE });
  readonly env: Record<string, string> = { HOME: this.home, PATH: PROGRAM_PATH, DO_NOT_TRACK: '1' };

  constructor() {
    execFileSync('git', ['init', '--quiet'], { cwd: this.folder });
  }

  async run(program: string, ...args: string[]): Promise<string> {
    const running = promisify(execFile)(program, args, { cwd: this.folder, env: this.env, timeout: RUN_LIMIT_MS });
    running.child.stdin?.end();
    return (await running).stdout;
  }

  server(app: string, ...args: string[]): Promise<string> {
    return this.run(process.execPath, builtServer(app), ...args);
  }

  /** The entries that `init` has written for Claude Code, whose format most other clients read too. */
  servers(): [string, { args: string[] }][] {
    return Object.entries(JSON.parse(readFileSync(join(this.folder, '.mcp.json'), 'utf8')).mcpServers);
  }
}
