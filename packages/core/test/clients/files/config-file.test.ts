import * as fs from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '@troika-mcp/testkit';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ConfigFile } from '../../../src/clients/files/config-file.ts';

const fileOf = (name, text) => new ConfigFile(name, Buffer.from(text));
const plain = (value) => JSON.parse(JSON.stringify(value));
const entry = fc.record(
  { command: fc.string({ unit: 'binary' }), args: fc.array(fc.string()) },
  { noNullPrototype: true },
);

test('adding to and removing from JSON keeps every other value and comment', () => {
  const gap = fc.constantFrom('', ' ', '\n', '\r\n\t', ' /* a, } */ ', ' // b, ]\n');
  const members = fc.array(fc.tuple(gap, gap), { maxLength: 3 });
  const comments = (text) => text.match(/\/\* a, } \*\/|\/\/ b, ]/g);
  const property = fc.property(members, fc.boolean(), gap, entry, fc.nat(3), (gaps, trailing, last, added, gone) => {
    const body = gaps.map(([before, after], index) => `${before}"k${index}": ${index}${after}`).join(',');
    const text = `{"servers": {${body}${trailing && body ? ',' : ''}${last}}}`;
    const expected = {
      ...Object.fromEntries(gaps.map((_, index) => [`k${index}`, index])),
      [`k${gaps.length}`]: added,
    };
    const file = fileOf('a.json', text);
    file.set(['servers', `k${gaps.length}`], added);
    expect(file.get(['servers'])).toEqual(expected);
    file.set(['servers', `k${gone}`], undefined);
    expect(file.get(['servers'])).toEqual({ ...expected, [`k${gone}`]: undefined });
    expect(comments(file.text)).toEqual(comments(text));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each([
  '',
  '# Only a comment.\n',
  'big = 9007199254740993\r\n[mcp_servers.db]\r\ncommand = "db" # Why.\r\n',
  'mcp_servers = { db = { command = "db" } }\n',
  'a = 1  \r\n \t\nb = 2 \n[c]\r\nd = 3\n',
  'mcp_servers.db.command = "db"\n',
  'text = """\n[mcp_servers.ours]\n"""\n\n[mcp_servers]\ndb = { command = "db" }\n\n# About it.\n[other]\nday = 1979-05-27\n',
])('an entry can be added to, changed in and removed from the TOML %j', (text) => {
  const property = fc.property(entry, entry, (first, second) => {
    const file = fileOf('a.toml', text);
    for (const value of [first, second]) {
      file.merge(['mcp_servers', 'ours'], value);
      expect(plain(file.get(['mcp_servers', 'ours']))).toEqual(value);
    }
    file.set(['mcp_servers', 'ours'], undefined);
    expect(file.text.trimEnd()).toBe(text.trimEnd());
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

test.each([
  [Buffer.from('\ufeff{}', 'utf16le'), 'Save it as UTF-8'],
  ['[]', 'must hold one object'],
  ['{"a": 1, "a": 2}', '"a" is given twice'],
])('%j is refused', (bytes, cause) => {
  expect(() => fileOf('a.json', bytes)).toThrow(cause);
});

test("a config as large as Claude Code's own can be edited", () => {
  const file = fileOf('a.json', JSON.stringify({ history: 'x'.repeat(5e6) }));
  file.set(['servers', 'a'], 1);
  expect(JSON.parse(file.text).servers).toEqual({ a: 1 });
});

describe('saving', () => {
  const edited = (path) => {
    const file = ConfigFile.read(path);
    file.change('Added a', () => file.set(['a'], 1));
    return file;
  };
  const existing = () => join(tempFolder({ 'real.json': '{}' }), 'real.json');

  test('keeps the mode, and makes a new file private', () => {
    const path = existing();
    fs.chmodSync(path, 0o664);
    for (const each of [path, `${path}.new`]) edited(each).save();
    expect([path, `${path}.new`].map((each) => fs.statSync(each).mode & 0o777)).toEqual([0o664, 0o600]);
  });

  test.each([fs.symlinkSync, fs.linkSync])('writes through a link', (link) => {
    const path = existing();
    link(path, `${path}.link`);
    edited(`${path}.link`).save();
    expect(JSON.parse(fs.readFileSync(path, 'utf8'))).toEqual({ a: 1 });
    expect(fs.readdirSync(join(path, '..'))).toEqual(['real.json', 'real.json.link']);
  });

  test('refuses a read-only file', () => {
    const path = existing();
    fs.chmodSync(path, 0o444);
    expect(() => edited(path)).toThrow('read-only');
  });

  test("does not undo another program's write", () => {
    const path = existing();
    const file = edited(path);
    fs.writeFileSync(path, '{"b": 2}');
    expect(() => file.save()).toThrow('another program');
    expect([fs.readFileSync(path, 'utf8'), fs.readdirSync(join(path, '..'))]).toEqual(['{"b": 2}', ['real.json']]);
  });
});
