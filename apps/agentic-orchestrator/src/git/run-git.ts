import { execFile } from 'node:child_process';
import { errnoOf, TroikaError } from '@troika-mcp/core/validation';

/** Named outright, because the `.git` that git would find in a worktree is the model's to rewrite. */
export interface Repository {
  gitDir: string;
  /** Absent for work that needs no files, as in a bare clone. */
  workTree?: string | undefined;
}

export interface GitOptions {
  input?: string | Buffer | undefined;
  /** Added to git's otherwise scrubbed environment: an author, another index. */
  env?: Readonly<Record<string, string>> | undefined;
  /** The token goes to `url` alone, as a header that git reads from its environment. */
  auth?: { url: string; token: string } | undefined;
  /** Keeps the user's global settings, such as ignore rules and line endings. For their own checkout only. */
  userConfig?: boolean | undefined;
  signal?: AbortSignal | undefined;
  /** Git is stopped once it has written this many bytes, and they are the result. */
  firstBytes?: number | undefined;
}

export class GitError extends TroikaError {
  readonly exitCode: number | undefined;
  readonly stdout: string;

  constructor(command: string, reason: string, exitCode: number | undefined, stdout: string) {
    super('GIT_FAILED', `git ${command} failed: ${reason}`);
    this.exitCode = exitCode;
    this.stdout = stdout;
  }
}

const OUTPUT_LIMIT = 256 * 1024 * 1024;
const INHERITED = /^(PATH|HOME|TMPDIR|SYSTEMROOT|(HTTPS?|ALL|NO)_PROXY|GIT_SSL_\w+|SSL_CERT_\w+)$/i;
const USER_CONFIG = /^(XDG_CONFIG_HOME|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/;

// Attributes can only name a filter or a driver. With no configuration to define one, they run nothing.
const NO_USER_CONFIG = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1' };

const SETTINGS: Record<string, string> = {
  'checkout.workers': '0',
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'core.splitIndex': 'false',
  'credential.helper': '',
  'diff.ignoreSubmodules': 'dirty',
  'submodule.recurse': 'false',
  'fetch.recurseSubmodules': 'false',
  'gc.auto': '0',
  'maintenance.auto': 'false',
};

// These look into nested repositories by starting a git there, which obeys the configuration that it finds.
const ENTERS_NESTED_REPOSITORIES = new Set(['add', 'status', 'stash', 'submodule']);

function environment(repository: Repository | undefined, { auth, env, userConfig }: GitOptions): NodeJS.ProcessEnv {
  const settings = Object.entries(SETTINGS);
  if (auth) {
    const credentials = Buffer.from(`x-access-token:${auth.token}`).toString('base64');
    settings.push([`http.${auth.url}.extraHeader`, `Authorization: Basic ${credentials}`]);
  }
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name) || USER_CONFIG.test(name));
  return {
    ...Object.fromEntries(inherited),
    ...(userConfig ? {} : NO_USER_CONFIG),
    ...Object.fromEntries(
      settings.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
    GIT_CONFIG_COUNT: String(settings.length),
    GIT_DIR: repository?.gitDir,
    GIT_WORK_TREE: repository?.workTree,
    GIT_ALLOW_PROTOCOL: 'file:http:https',
    GIT_LITERAL_PATHSPECS: '1',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_TERMINAL_PROMPT: '0',
    LC_ALL: 'C',
    ...env,
  };
}

/** As `runGit`, for output that need not be text. */
export function runGitForBytes(
  where: Repository | string,
  args: readonly string[],
  options: GitOptions = {},
): Promise<Buffer> {
  const [command = ''] = args;
  const repository = typeof where === 'string' ? undefined : where;
  const cwd = typeof where === 'string' ? where : (where.workTree ?? where.gitDir);
  return new Promise((resolve, reject) => {
    if (ENTERS_NESTED_REPOSITORIES.has(command)) throw new Error(`git ${command} is unsafe here: use stageAll.`);
    const { signal, firstBytes } = options;
    const env = environment(repository, options);
    const settings = { cwd, env, signal, encoding: 'buffer', maxBuffer: firstBytes ?? OUTPUT_LIMIT } as const;
    const child = execFile('git', args, settings, (error, stdout, stderr) => {
      if (!error || stdout.length === firstBytes) return resolve(stdout);
      if (signal?.aborted) return reject(signal.reason);
      const missing = errnoOf(error) === 'ENOENT' && `git is not installed, or the folder ${cwd} is gone.`;
      const reason = missing || stderr.toString().trim() || error.message;
      reject(new GitError(command, reason, typeof error.code === 'number' ? error.code : undefined, stdout.toString()));
    });
    // A git that fails before it has read its input says why by its exit.
    child.stdin?.on('error', () => {}).end(options.input);
  });
}

/**
 * Runs one of our own git commands, so that nothing in a worktree can make it run code, and gives its output
 * less the last newline. `where` may be a plain trusted folder, for `init`, `clone` and finding a git dir.
 */
export async function runGit(
  where: Repository | string,
  args: readonly string[],
  options: GitOptions = {},
): Promise<string> {
  return (await runGitForBytes(where, args, options)).toString().replace(/\n$/, '');
}
