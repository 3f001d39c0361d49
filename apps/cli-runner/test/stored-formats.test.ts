// `stored-v1` is frozen. A release that writes another format gets a folder of its own, and must still pass these.
import { createHash } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from './project.ts';

// Not the product's own function, so that a change to it shows here.
const hashOf = (path) => createHash('sha256').update(path).digest('hex');

function restore(place, fixture, to) {
  const state = join(place.env.XDG_STATE_HOME, 'troika/cli-runner');
  cpSync(join(import.meta.dirname, 'stored-v1', fixture), join(state, to), { recursive: true });
}

test('version 1 jobs give their results and logs', async () => {
  const place = project();
  restore(place, 'jobs', `jobs/${hashOf(place.root).slice(0, 16)}`);
  const client = await place.serve();
  const read = async (tool, id) => (await client.call(tool, { id })).text;

  expect(await read('status', 'job_mygsi4e30vqc')).toMatchInlineSnapshot(`
    "cargo_test: exit 101 in 4.2 s (job_mygsi4e30vqc)
    Compiling shop
    Compiling cart
    [lines 3 to 399 left out]
    running 3 tests
    error: the cart is empty
    at cart.rs:40
    [lines 403 to 898 left out]
    1 test failed
    Done
    [Part of 70.0 MB in 900 lines. For the rest: output {"id":"job_mygsi4e30vqc"} with offset or grep.]
    It left processes running, which were ended."
  `);
  expect(await read('output', 'job_mygsi4e30vqc')).toMatchInlineSnapshot(`
    "cargo_test: exit 101 in 4.2 s (job_mygsi4e30vqc), 900 lines
    Compiling shop
    Compiling cart
    [lines 3 to 898 were dropped: the log passed its size limit]
    1 test failed
    Done"
  `);
  expect(await read('status', 'job_mygsi9a1k2xz')).toMatchInlineSnapshot(`
    "npm_run: interrupted (its server died) (job_mygsi9a1k2xz)
    listening on 3000"
  `);
  expect(await read('status')).toMatch(/npm_run: interrupted.*npm run dev.*\ncargo_test: exit 101.*cargo test/);
});

test('a version 1 approval still trusts its file', async () => {
  const place = project({ '.ahma/greet.json': '{"name":"greet","description":"Greets","command":"echo hello"}' }, []);
  expect((await place.cli('call', 'greet')).stderr).toContain('not trusted');
  restore(place, 'approval', `trusted/${hashOf(join(place.root, '.ahma/greet.json'))}`);
  expect((await place.cli('call', 'greet')).stdout).toMatch(/^greet: exit 0.*\nhello\n$/);
});

test('version 1 call counts still choose the listed tools', async () => {
  const file = (name) => [`tools/${name}.json`, { name, description: name, command: 'true' }];
  const place = project(Object.fromEntries(['first', 'fourth', 'second', 'third'].map(file)));
  restore(place, 'usage-v1.json', 'usage-v1.json');
  const [listed] = await (await place.serve('--max-tools', '7')).listTools();
  expect(listed.name).toBe('third');
});
