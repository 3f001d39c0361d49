import { existsSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { isInside, physicalPath } from '@troika-mcp/core/validation';

export interface Toolchains {
  searchPath: string[];
  readable: string[];
  env: Record<string, string>;
}

/** Version managers look under the home folder, which a confined command lacks, unless a variable says where. */
const MANAGERS = {
  ASDF_DATA_DIR: '.asdf',
  COREPACK_HOME: '.cache/node/corepack',
  MISE_DATA_DIR: '.local/share/mise',
  PYENV_ROOT: '.pyenv',
  RBENV_ROOT: '.rbenv',
  RUSTUP_HOME: '.rustup',
  VOLTA_HOME: '.volta',
  JAVA_HOME: '.sdkman/candidates/java/current',
  GOROOT: 'sdk/go',
};

const SHARED = ['/opt/homebrew/Cellar', '/opt/homebrew/opt', '/opt/hostedtoolcache', '/home/linuxbrew/.linuxbrew'];

const listOf = (paths = ''): string[] => paths.split(delimiter).filter((path) => isAbsolute(path));

/** A `bin` folder comes with the libraries beside it, but not with `etc` or `share`, where credentials live. */
function withLibraries(folder: string): string[] {
  const siblings = basename(folder) === 'bin' ? ['lib', 'lib64', 'libexec', 'include'] : [];
  return [folder, ...siblings.map((name) => join(dirname(folder), name))];
}

/** The user's compilers and interpreters, as a confined command may see them. */
export function findToolchains(hidden: readonly string[]): Toolchains {
  const isToolchain = (folder: string): boolean => {
    if (!existsSync(folder) || folder.includes('node_modules')) return false;
    const real = realpathSync(folder);
    const isTooWide = [homedir(), tmpdir()].some((wide) => isInside(real, physicalPath('/', wide)));
    return !isTooWide && !hidden.some((secret) => isInside(physicalPath('/', secret), real));
  };
  const searchPath = [...new Set([...listOf(process.env.PATH), dirname(process.execPath)])].filter(isToolchain);
  const managers = Object.entries(MANAGERS)
    .map(([name, usual]) => [name, process.env[name] ?? join(homedir(), usual)] as const)
    .filter(([, folder]) => isToolchain(folder));
  return {
    searchPath,
    env: Object.fromEntries(managers),
    readable: [
      ...SHARED,
      ...searchPath.flatMap(withLibraries),
      ...managers.map(([, folder]) => folder),
      ...listOf(process.env.AGENTIC_SANDBOX_READ),
    ],
  };
}
