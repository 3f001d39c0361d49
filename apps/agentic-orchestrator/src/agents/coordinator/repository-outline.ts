import { posix } from 'node:path';
import type { CommitFiles } from '../../git/commit-files.ts';
import { paragraphs } from '../../text/inert-text.ts';
import { tagged } from '../../text/prompt-parts.ts';

const GUIDES = ['AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md'];
const MANIFESTS = ['package.json', 'pyproject.toml', 'Cargo.toml', 'go.mod', 'pom.xml', 'Gemfile'];
const GUIDE_LIMIT = 40_000;
const FILE_LIMIT = 8000;
const LISTING_LIMIT = 30_000;
const NAMED_FILES = 8;

/** The repository's own instructions for agents. */
export async function guideOf(files: CommitFiles): Promise<string | undefined> {
  const found = await Promise.all(GUIDES.map(async (path) => ({ path, text: await files.read(path) })));
  // One is often a link to the other.
  const guides = found.filter(({ text }, index) => text && found.findIndex((other) => other.text === text) === index);
  if (guides.length === 0) return undefined;
  return paragraphs(
    ...guides.map(({ path, text = '' }) => tagged('repository_guide', `${path}\n\n${text}`, GUIDE_LIMIT)),
  );
}

/** Every path if they fit, and otherwise folders with their counts, as deep as fits. */
export function listing(paths: readonly string[]): string {
  let lines = paths.join('\n');
  for (let depth = 6; lines.length > LISTING_LIMIT && depth >= 1; depth--) {
    const counts = new Map<string, number>();
    for (const path of paths) {
      const parts = path.split('/');
      const entry = parts.length > depth ? `${parts.slice(0, depth).join('/')}/` : path;
      counts.set(entry, (counts.get(entry) ?? 0) + 1);
    }
    lines = [...counts].map(([entry, count]) => (entry.endsWith('/') ? `${entry} (${count} files)` : entry)).join('\n');
  }
  return tagged('files', lines, LISTING_LIMIT);
}

/** The files that `text` names by path, then by file name, then by a name without its extension. */
function filesNamedIn(text: string, paths: readonly string[]): string[] {
  const words = new Set(text.toLowerCase().match(/[\w-]+(?:[./][\w-]+)*/g));
  const spellings = [(path: string) => path, posix.basename, (path: string) => posix.parse(path).name];
  const named = spellings.flatMap((spell) => paths.filter((path) => words.has(spell(path).toLowerCase())));
  return [...new Set(named)].slice(0, NAMED_FILES);
}

/** What a planner needs of a repository: its guide, layout, manifest and README, and the files that the issue names. */
export async function outlineFor(files: CommitFiles, issue: string): Promise<string> {
  const [paths, guide] = await Promise.all([files.list(), guideOf(files)]);
  const manifest = MANIFESTS.filter((path) => paths.includes(path));
  const wanted = new Set([...manifest, 'README.md', ...filesNamedIn(issue, paths)]);
  const contents = await Promise.all(
    [...wanted].map(async (path) => {
      const text = await files.read(path);
      return text && tagged('file', `${path}\n\n${text}`, FILE_LIMIT);
    }),
  );
  return paragraphs(guide, listing(paths), ...contents);
}
