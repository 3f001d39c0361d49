import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { GitError, type Repository, runGit } from '../git/run-git.ts';
import { type ChangedFile, readBinaryPatches, readDiff } from './diff.ts';
import type { Finding } from './review-output.ts';

interface Secret {
  kind: string;
  value: string;
  index: number;
}

interface Report {
  message: { kind: string; values: Record<string, string> };
  range: [number, number];
}

const MASK = '[masked]';
const SHORTEST_KNOWN = 8;
/** A binary file is searched in pieces, which overlap by more than the longest key. */
const PIECE = { size: 1024 * 1024, overlap: 32 * 1024 };

// One would let a comment in the change hide a finding. The other opens files by name, and the key that it looks
// for is found by the private key rule as well.
const RULES = rules.filter(({ meta }) => !/filter-comments|gcp/.test(meta.id));

/** Calls secretlint's rules itself: its engine keeps a profile of every call, and slows down as that grows. */
function scan(content: string): Secret[] {
  const secrets: Secret[] = [];
  const context = {
    createTranslator: () => (kind: string, values: Record<string, string>) => ({ kind, values }),
    report({ message: { kind, values }, range: [index] }: Report): void {
      // Each rule names the secret first. Their ranges are not all exact.
      const [value] = Object.values(values);
      if (value) secrets.push({ kind, value, index });
    },
  };
  for (const rule of RULES) void rule.create(context as never, {}).file?.({ content, ext: '', filePath: '' } as never);
  return secrets;
}

/** `text` without the `known` values, or anything else that looks like a secret. Lines keep their numbers. */
export function maskSecrets(text: string, known: readonly (string | undefined)[] = []): string {
  const literals = known.filter((value): value is string => value !== undefined && value.length >= SHORTEST_KNOWN);
  const values = new Set([...literals, ...scan(text).map(({ value }) => value)]);
  const longestFirst = [...values].sort((a, b) => b.length - a.length);
  return longestFirst.reduce((masked, value) => masked.replaceAll(value, MASK + value.replace(/[^\n]/g, '')), text);
}

/** The first line of a private key is like any other's, so a secret is known by its longest. */
const markOf = ({ value }: Secret): string => value.split('\n').reduce((a, b) => (b.length > a.length ? b : a));

/** Those of `marks` that the base holds, in one search. */
async function foundInBase({ gitDir }: Repository, base: string, marks: string[]): Promise<Set<string>> {
  if (marks.length === 0) return new Set();
  const args = ['grep', '--text', '--only-matching', '-h', '--fixed-strings', '-f', '-', base];
  try {
    return new Set((await runGit({ gitDir }, args, { input: [...new Set(marks)].join('\n') })).split('\n'));
  } catch (error) {
    if (error instanceof GitError && error.exitCode === 1) return new Set();
    throw error;
  }
}

interface Found {
  mark: string;
  finding: Finding;
}

function found(secret: Secret, holder: string, file: string, line: number): Found {
  const message = `${holder} holds a secret (${secret.kind}). Read it from the environment instead.`;
  const rule = `secret/${secret.kind}`;
  return { mark: markOf(secret), finding: { source: 'secrets', severity: 'error', file, line, message, rule } };
}

/** Without its NULs, UTF-16 reads as plain text. */
const withoutNuls = (text: string): string => text.replaceAll('\0', '');

function secretsOf({ path, added }: ChangedFile): Found[] {
  const lines = added.map(({ text }) => withoutNuls(text));
  const secrets = scan(lines.join('\n')).sort((a, b) => a.index - b.index);
  let [row, rowEnd] = [-1, 0];
  return secrets.map((secret) => {
    while (rowEnd <= secret.index) rowEnd += (lines[++row]?.length ?? 0) + 1;
    return found(secret, 'This line', path, added[row]?.line ?? 0);
  });
}

function secretsOfBinary({ path, patch }: { path: string; patch: Buffer }): Found[] {
  const secrets = new Map<string, Secret>();
  for (let start = 0; start < patch.length; start += PIECE.size) {
    const piece = withoutNuls(patch.toString('latin1', start, start + PIECE.size + PIECE.overlap));
    for (const secret of scan(piece.replace(/\n-[^\n]*|(?<=\n)\+/g, ''))) secrets.set(secret.value, secret);
  }
  return Array.from(secrets.values(), (secret) => found(secret, 'This binary file', path, 0));
}

async function secretsBetween(
  repository: Repository,
  from: string,
  to: string,
  files: ChangedFile[],
): Promise<Found[]> {
  const binaries = await readBinaryPatches(repository, from, to, files);
  return [...files.flatMap(secretsOf), ...binaries.flatMap(secretsOfBinary)];
}

async function notInBase(repository: Repository, base: string, secrets: Found[]): Promise<Finding[]> {
  const marks = secrets.map(({ mark }) => mark);
  const old = await foundInBase(repository, base, marks);
  return secrets.filter(({ mark }) => !old.has(mark)).map(({ finding }) => finding);
}

/** The secrets in `tree` that `base` does not have. `files` is the diff between them. */
export async function findNewSecrets(
  repository: Repository,
  base: string,
  tree: string,
  files: ChangedFile[],
): Promise<Finding[]> {
  return notInBase(repository, base, await secretsBetween(repository, base, tree, files));
}

/** The new secrets that a push of `head` would publish, even those that a later commit removes. */
export async function findSecretsInCommits(repository: Repository, base: string, head: string): Promise<Finding[]> {
  const log = await runGit(repository, ['log', '-z', '--format=%H %B', '--end-of-options', `${base}..${head}`]);
  const secrets: Found[][] = [];
  for (const [, commit = '', message = ''] of log.matchAll(/(\w+) ([^\0]*)/g)) {
    const files = await readDiff(repository, `${commit}^`, commit);
    secrets.push(
      await secretsBetween(repository, `${commit}^`, commit, files),
      scan(message).map((secret) => found(secret, 'A commit message', '', 0)),
    );
  }
  const findings = await notInBase(repository, base, secrets.flat());
  return [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()];
}
