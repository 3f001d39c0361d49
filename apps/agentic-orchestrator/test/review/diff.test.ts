import { generateKeyPairSync } from 'node:crypto';
import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { findSecretsInCommits, maskSecrets, readDiff } from '../../src/review/index.ts';
import { checkout, TOKEN } from './checkouts.ts';

const lines = (count) => Array.from({ length: count }, (_, index) => `line ${index}\n`).join('');

it('reads renames, odd names, CRLF, other encodings and binaries', async () => {
  const { worktree, write, git, commit, path } = checkout({
    '旧 名.ts': lines(20),
    crlf: 'a\r\nb\r\n',
    mode: '',
    link: 'text',
    gone: 'x',
  });
  git('mv', '旧 名.ts', '新 "名".ts');
  chmodSync(path('mode'), 0o755);
  rmSync(path('gone'));
  rmSync(path('link'));
  symlinkSync('crlf', path('link'));
  write({
    '新 "名".ts': `${lines(20)}++ end`,
    crlf: 'a\r\nc\rdiff --git a/x b/x\r\n',
    latin: Buffer.from('caf\xe9\n', 'latin1'),
    'a b/c b/image.png': Buffer.from([0, 1, 2]),
    '.gitattributes': '* -diff',
  });
  const files = await readDiff(worktree, 'main', commit());
  expect(files).toMatchObject([
    { path: '.gitattributes', binary: false },
    { path: 'a b/c b/image.png', status: 'added', binary: true },
    { path: 'crlf', added: [{ line: 2, text: 'c\rdiff --git a/x b/x' }], removed: ['b'] },
    { path: 'gone', status: 'deleted', hunks: [] },
    { path: 'latin', added: [{ line: 1, text: 'caf\ufffd' }] },
    { path: 'link', status: 'deleted' },
    { path: 'link', status: 'added' },
    { path: 'mode', status: 'modified' },
    {
      path: '新 "名".ts',
      oldPath: '旧 名.ts',
      status: 'renamed',
      added: [{ line: 21, text: '++ end' }],
      hunks: [{ start: 18, end: 21 }],
    },
  ]);
});

it('reviews 2,000 files', async () => {
  const { write, review } = checkout({});
  write(
    Object.fromEntries(
      Array.from({ length: 2000 }, (_, index) => [`src/${index}.ts`, index === 1999 ? TOKEN : lines(5)]),
    ),
  );
  expect((await review({ checks: { test: 'true' } })).issues).toMatchObject([
    { file: 'src/1999.ts', source: 'secrets' },
  ]);
});

describe('secrets', () => {
  const key = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({ type: 'pkcs1', format: 'pem' });

  it('are found in any commit that a push would publish', async () => {
    const { worktree, write, commit, git } = checkout({});
    write({ key: `\n${key}`, wide: Buffer.from(` ${TOKEN}`, 'utf16le') });
    commit();
    git('rm', 'key', 'wide');
    const found = await findSecretsInCommits(worktree, 'main', commit(`Remove ${TOKEN}`));
    expect(found.map(({ file, line }) => `${file}:${line}`)).toEqual([':0', 'key:2', 'wide:0']);
  });

  it('that the base has already are not new', async () => {
    const { worktree, write, commit } = checkout({ old: TOKEN });
    write({ copy: `token: ${TOKEN}` });
    expect(await findSecretsInCommits(worktree, 'main', commit())).toEqual([]);
  });

  it('are masked whole', () => {
    const aws = `AWS_SECRET_ACCESS_KEY=${'aB3/'.repeat(9)}aB3x`;
    expect(maskSecrets(`${TOKEN} ${aws} our-own-value, a`, ['our-own-value', 'a', undefined])).toBe(
      '[masked] AWS_SECRET_ACCESS_KEY=[masked] [masked], a',
    );
    expect(maskSecrets(key)).toBe(`[masked]${key.replace(/./g, '')}`);
  });
});
