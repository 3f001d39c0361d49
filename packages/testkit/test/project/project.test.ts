import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../src/index.ts';
import {
  createProject,
  discountChange,
  flawedDiscountChange,
  independentChange,
  SETUP,
  toolsFolder,
} from '../../src/project/index.ts';

const CHECKS = 'biome lint --error-on-warnings && tsc && vitest run --coverage --coverage.reporter=lcovonly';
const canConfine =
  Boolean(process.env.CI) || spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', 'true']).status === 0;

function run(folder, line, wrapper = []) {
  const [program, ...args] = [...wrapper, 'sh', '-c', `(${line}) 2>&1`];
  const env = { PATH: `${folder}/node_modules/.bin:${process.env.PATH}`, NO_COLOR: '1' };
  return spawnSync(program, args, { cwd: folder, env, encoding: 'utf8' });
}

test.skipIf(!canConfine)('a clone passes its checks in a sandbox with no network', () => {
  const project = createProject({ ...discountChange, ...independentChange('shipping') });
  const clone = tempFolder();
  project.git('clone', '.', clone);
  const node = [dirname(process.execPath), join(process.execPath, '../../lib')];
  const readable = ['/usr', '/bin', '/lib', '/lib64', '/etc/hosts', ...node, toolsFolder].filter(existsSync);
  const sandbox = [
    ...['bwrap', '--unshare-all', '--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp', '--bind', clone, clone],
    ...readable.flatMap((path) => ['--ro-bind', path, path]),
  ];
  const { status, stdout, stderr } = run(clone, `${SETUP} && ${CHECKS}`, sandbox);
  expect(status, stdout + stderr).toBe(0);
  const lcov = readFileSync(join(clone, 'coverage/lcov.info'), 'utf8');
  expect(lcov).toContain('SF:src/discount.ts');
  expect(lcov).not.toMatch(/^DA:\d+,0$/m);
  expect(project.git('-C', clone, 'status', '--porcelain')).toBe('');
});

test('each check can fail', () => {
  const { folder } = createProject({
    ...flawedDiscountChange,
    'src/bad.ts': 'debugger;\nexport const a: number = "";\n',
  });
  for (const [line, finding] of [
    ['biome lint', 'noDebugger'],
    ['tsc', 'TS2322'],
    ['vitest run', 'expected 899.1 to be 899'],
  ]) {
    const { status, stdout } = run(folder, line);
    expect(stdout).toContain(finding);
    expect(status).not.toBe(0);
  }
});
