import { lstatSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { TroikaError, ValidationError } from './errors.ts';

const MAX_LINKS = 40;
export const MAX_PATH_LENGTH = 4096;
const SEPARATORS = sep === '/' ? '/' : /[\\/]/;

/** The real path of a folder that was named as the workspace. */
export function workspaceAt(folder: string): string {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new ValidationError(`The workspace ${folder} is not a folder.`, 'Pass an existing one with --root.');
  }
  return realpathSync.native(folder);
}

/** Some clients start servers in `/` or the home folder, which says nothing about the user's project. */
export function findWorkspace(root: string | undefined): string | undefined {
  const named = root ?? process.env.CLAUDE_PROJECT_DIR;
  if (named) return workspaceAt(named);
  const cwd = workspaceAt(process.cwd());
  return cwd === parse(cwd).root || cwd === physicalPath(cwd, homedir()) ? undefined : cwd;
}

export function requireWorkspace(workspace: string | undefined): string {
  if (workspace !== undefined) return workspace;
  throw new TroikaError('NO_WORKSPACE', 'The server was started outside a project, and the client named no root.', {
    next: 'Start it with --root /path/to/project.',
  });
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    // What we cannot look into, a command run as the same user cannot follow either.
    return undefined;
  }
}

/** A link in `/proc`, such as `self/cwd`, leads somewhere else for each process that follows it. */
export const isInProc = (path: string): boolean => path.startsWith('/proc/');

/**
 * Where the system would take `path` from the real folder `from`, whether or not it exists yet.
 * `resolve` will not do: it folds `link/..` away before the link is followed. A link in `/proc` ends the way.
 */
export function physicalPath(from: string, path: string): string {
  let here = from;
  let namesAhead: string[] = [];
  const missingNames: string[] = [];
  const turnInto = (way: string): void => {
    const { root } = parse(way);
    if (root) here = resolve(here, root);
    const names = way.slice(root.length).split(SEPARATORS);
    namesAhead = namesAhead.concat(names.filter((name) => name !== '' && name !== '.').reverse());
  };
  turnInto(path);
  for (let links = 0, name = namesAhead.pop(); name !== undefined; name = namesAhead.pop()) {
    if (name === '..') {
      if (missingNames.pop() === undefined) here = dirname(here);
      continue;
    }
    const entry = missingNames.length === 0 ? entryAt(join(here, name)) : undefined;
    if (!entry) missingNames.push(name);
    else if (!entry.isSymbolicLink()) here = join(here, name);
    else if (isInProc(join(here, name))) return join(here, name);
    else if (++links > MAX_LINKS) throw new ValidationError(`The path "${path}" runs through a loop of links.`);
    else turnInto(readlinkSync(join(here, name)));
  }
  return join(here, missingNames.join(sep));
}

/** The physical path of `path`, which must lie in `workspace`. `parameter` names the value in a refusal. */
export function resolveInWorkspace(workspace: string, from: string, path: string, parameter: string): string {
  if (path.length > MAX_PATH_LENGTH) {
    throw new ValidationError(`The path in "${parameter}" is longer than ${MAX_PATH_LENGTH} characters.`);
  }
  const physical = physicalPath(from, path);
  if (isInside(workspace, physical)) return physical;
  throw new ValidationError(
    `The path "${path}" in "${parameter}" is outside the allowed workspace.`,
    `Use a path under ${workspace}.`,
  );
}
