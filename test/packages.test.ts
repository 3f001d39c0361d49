import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';

const read = (path) => JSON.parse(readFileSync(path, 'utf8'));
const root = read('package.json');

describe.each(readdirSync('apps'))('%s', (app) => {
  const manifest = read(`apps/${app}/package.json`);

  test('server.json describes this package, as the MCP registry requires', () => {
    const server = read(`apps/${app}/server.json`);
    const { name: identifier, mcpName: name, version } = manifest;
    expect(server).toMatchObject({ name, version, packages: [{ identifier, version }] });
    expect(server.description.length).toBeLessThanOrEqual(100);
  });

  test('an install of the repository has its command and its dependencies', () => {
    expect(manifest.bin).toEqual({ [app]: 'dist/main.js' });
    expect(root.bin[app]).toBe(`apps/${app}/dist/main.js`);
    expect(root.dependencies).toMatchObject(manifest.dependencies ?? {});
  });
});

describe('imports point one way', () => {
  const sources = (folder) =>
    readdirSync(folder, { recursive: true })
      .filter((name) => name.endsWith('.ts'))
      .map((name) => join(folder, name));
  const importsOf = (file) =>
    [...readFileSync(file, 'utf8').matchAll(/(?:from |import\(|^import )'([^']+)'/gm)].map(([, target]) => target);

  test.each([
    ['packages/core', []],
    ['packages/store', ['core']],
    ['apps/cli-runner', ['core']],
    ['apps/agent-comms', ['core', 'store']],
    ['apps/agentic-orchestrator', ['core', 'store']],
  ])('%s may use %j', (folder, allowed) => {
    const isAllowed = (file, target) => {
      if (target.startsWith('.')) return join(dirname(file), target).startsWith(`${folder}/`);
      if (target.startsWith('@modelcontextprotocol/')) return file.startsWith('packages/core/src/mcp/');
      if (/^(better-sqlite3|pg|pg-boss)$/.test(target)) return folder === 'packages/store';
      return !target.startsWith('@troika-mcp/') || allowed.includes(target.split('/')[1]);
    };
    const imports = sources(`${folder}/src`).flatMap((file) => importsOf(file).map((target) => [file, target]));
    expect(imports.length).toBeGreaterThan(10);
    expect(imports.filter(([file, target]) => !isAllowed(file, target))).toEqual([]);
  });
});
