import { posix } from 'node:path';
import { commandLine } from '@troika-mcp/core/process';
import picomatch from 'picomatch';
import type { Repository } from '../git/run-git.ts';
import { dependenciesOf, isPackageJson, type PackageJson, readPackageJson } from './manifests.ts';
import { readFromTree, type Tree } from './tree.ts';

interface Package {
  folder: string;
  manifest: PackageJson;
}

async function workspaceGlobs(repository: Repository, tree: Tree, { workspaces }: PackageJson): Promise<string[]> {
  const pnpm = await readFromTree(repository, tree, 'pnpm-workspace.yaml');
  const settings = pnpm ? (await import('yaml')).parseDocument(pnpm).toJS() : workspaces;
  const globs: unknown = settings?.packages ?? settings;
  return Array.isArray(globs) ? globs.map(String) : [];
}

async function membersOf(repository: Repository, tree: Tree, root: PackageJson): Promise<Package[]> {
  const globs = await workspaceGlobs(repository, tree, root);
  const manifestsIn = (folders: string[]): string[] => folders.map((folder) => posix.join(folder, 'package.json'));
  const ignore = manifestsIn(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)));
  const isMember = picomatch(manifestsIn(globs.filter((glob) => !glob.startsWith('!'))), { ignore });
  const members: Package[] = [];
  for (const path of tree.keys()) {
    if (path === 'package.json' || !isPackageJson(path) || !isMember(path)) continue;
    members.push({ folder: posix.dirname(path), manifest: await readPackageJson(repository, tree, path) });
  }
  return members;
}

function dependenciesFirst(members: Package[]): Package[] {
  const byName = new Map(members.map((member) => [member.manifest.name, member]));
  const seen = new Set<Package>();
  const visit = (member: Package | undefined): Package[] => {
    if (!member || seen.has(member)) return [];
    seen.add(member);
    return [...Object.keys(dependenciesOf(member.manifest)).flatMap((name) => visit(byName.get(name))), member];
  };
  return members.flatMap(visit);
}

/** The shell lines by which an install would generate files in the repository's own packages, the root's last. */
export async function installScripts(repository: Repository, tree: Tree): Promise<string[]> {
  const root = await readPackageJson(repository, tree);
  const packages = [...dependenciesFirst(await membersOf(repository, tree, root)), { folder: '.', manifest: root }];
  return packages.flatMap(({ folder, manifest: { scripts } }) => {
    const enter = `${commandLine(['cd', `./${folder}`])} || exit\nPATH="$PWD/node_modules/.bin:$PATH"`;
    return [scripts?.postinstall, scripts?.prepare].flatMap((line) => (line ? `${enter}\n${line}` : []));
  });
}
