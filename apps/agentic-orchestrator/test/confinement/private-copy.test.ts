import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { FEWEST_KEPT_FILES } from '../../src/confinement/private-copy.ts';
import { checkout } from '../review/checkouts.ts';

/** Fails, so that the review shows what it printed. */
const DESCRIBE = 'ls -id many; ls -A . ?; find ? -exec ls -dlL {} + | cut -c1-10; grep -r . ? | sort | cat -v; exit 1';

const LITTER = [
  'cp -p a/same-size t && printf 9 >a/same-size && touch -r t a/same-size',
  'mv b t2 && mv c b && mv t2 c',
  'mkdir a/.git a/empty && echo left >a/.git/config && echo left >a/ignored',
  'chmod +x a/mode && rm a/gone && mkdir a/gone',
  'chmod 700 d && rm -r e && ln -s a e',
].join(' && ');

function large() {
  const many = Array.from({ length: FEWEST_KEPT_FILES }, (_, index) => [`many/${index}`, '']);
  const repository = checkout({
    ...Object.fromEntries(many),
    ...{ '.gitignore': 'ignored', 'a/same-size': '1', 'a/mode': '2', 'a/gone': '3\n' },
    ...{ 'b/file': '4', 'c/file': '5', 'd/file': '6', 'e/file': '7', 'f/file': '8' },
  });
  const look = async (cacheFolder = repository.cacheFolder) => {
    const { issues } = await repository.review({ cacheFolder, checks: { test: DESCRIBE } });
    const [, inode, ...files] = issues[0].message.split('\n');
    return { inode, files };
  };
  repository.write({ first: 'change' });
  return { ...repository, look, copies: () => readdirSync(join(repository.cacheFolder, 'copies')) };
}

it('uses a large copy again, with nothing in it of what the last review did', async () => {
  const { review, look, write, path, cacheFolder, copies } = large();
  const { inode } = await look();
  expect((await review({ checks: { test: LITTER } })).passed).toBe(true);
  for (const name of ['first', 'f']) rmSync(path(name), { recursive: true });
  write({ f: 'now a file' });
  const fresh = await look(join(cacheFolder, 'other'));
  expect(fresh.files).toContain('a/same-size:1');
  expect(await look()).toEqual({ inode, files: fresh.files });
  expect(copies()).toHaveLength(1);
});

it('gives reviews that overlap a copy each, keeps one, and follows new rules for line endings', async () => {
  const { look, write, copies } = large();
  const [one, other] = await Promise.all([look(), look()]);
  expect([one.files, copies().length]).toEqual([other.files, 1]);
  write({ '.gitattributes': 'gone eol=crlf' });
  expect((await look()).files).toContain('a/gone:3^M');
});
