import { expect, it } from 'vitest';
import { stepsOf } from '../../src/review/checks/steps.ts';
import { checksSchema } from '../../src/review/checks-config.ts';
import { describeChecks } from '../../src/review/index.ts';
import { checkout } from './checkouts.ts';

async function detected(files, config) {
  const checks = await describeChecks(checkout(files).worktree, 'main', config);
  return Object.fromEntries(checks.filter(({ command }) => command).map(({ name, command }) => [name, command]));
}

it('finds tools without scripts, in a manifest saved with a BOM and CRLF', async () => {
  const manifest = {
    scripts: { test: 'echo "Error: no test specified" && exit 1' },
    devDependencies: { eslint: '9', jest: '29', typescript: '5' },
  };
  const files = {
    'package.json': `\ufeff${JSON.stringify(manifest, null, 2).replaceAll('\n', '\r\n')}`,
    'eslint.config.js': '',
    'tsconfig.json': { references: [] },
    'pnpm-lock.yaml': '',
  };
  expect(await detected(files)).toEqual({
    audit: 'pnpm audit --json',
    lint: 'eslint .',
    typecheck: 'tsc --build',
    test: 'jest',
  });
  expect(await detected(files, { audit: false, lint: false, test: 'make test' })).toEqual({
    typecheck: 'tsc --build',
    test: 'make test',
  });
});

it('spells out scripts that call scripts, even in a circle', async () => {
  const scripts = { pretest: 'npm run build', build: 'tsc', test: 'yarn unit', unit: 'vitest && npm test' };
  expect(await detected({ 'package.json': { scripts } })).toEqual({ test: 'tsc && vitest && npm test' });
});

it('leaves the linting in a test script to the lint check', async () => {
  const scripts = { test: 'jest && npm run lint', lint: 'eslint . && prettier --check .' };
  expect(await detected({ 'package.json': { scripts } })).toEqual({ lint: scripts.lint, test: 'jest' });
});

it('detects nothing where there is no manifest', async () => {
  expect(await detected({ 'main.go': '' })).toEqual({});
});

it.each([
  ['eslint "src/**/*.{ts,tsx}" && prettier --check .', ['eslint', 'plain']],
  ['cross-env NODE_ENV=test node --experimental-vm-modules node_modules/jest/bin/jest.js', ['jest']],
  ['pnpm exec biome ci', ['biome']],
  ['cd web && eslint .', ['plain']],
  ['eslint . || true', ['plain']],
  ['sh -c "tsc && jest"', ['plain']],
  ['node --test --import tsx', ['plain']],
  ['TZ=UTC node --experimental-strip-types --test test/*.ts', ['node-test']],
  ['nyc mocha && nyc report && c8 -o out tape', ['c8', 'plain', 'plain']],
])('knows the tools in %s', (line, tools) => {
  expect(stepsOf(line, {}).map(({ tool }) => tool)).toEqual(tools);
});

it.each([{ test: false }, { tests: 'x' }, { lint: '' }, { lint: { command: 'x', lcov: 'y' } }])(
  'refuses the setting %j',
  (config) => {
    expect(checksSchema.safeParse(config).success).toBe(false);
  },
);
