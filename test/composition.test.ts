import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { builtServer, repositoryRoot, runCli, StdioClient, tempFolder } from '../packages/testkit/src/index.ts';

const APPS = ['agent-comms', 'agentic-orchestrator', 'cli-runner'];
/** Every kind of project at once, so that cli-runner offers as much as it ever does. */
const MARKERS = ['.git/HEAD', 'package.json', 'Cargo.toml', 'go.mod', 'pyproject.toml', 'Makefile', 'gradlew'];

let tools = [];

beforeAll(async () => {
  const cwd = tempFolder(Object.fromEntries(MARKERS.map((name) => [name, '{}'])));
  const { stdout } = await runCli({
    args: [builtServer('cli-runner'), 'init', '--client=cursor', '--all', '--print'],
    cwd,
  });
  const servers = Object.entries(JSON.parse(stdout).mcpServers);
  expect(servers.map(([name]) => name).sort()).toEqual(APPS);
  const listings = servers.map(async ([server, { args }]) => {
    const client = await StdioClient.connect({ args: args.map((word) => word.replace(/^\$\{workspaceFolder}$/, cwd)) });
    const listed = await client.listTools();
    await client.close();
    expect(listed).not.toEqual([]);
    return listed.map((tool) => ({ ...tool, server }));
  });
  tools = (await Promise.all(listings)).flat();
});

const offenders = (isWrong) => tools.filter(isWrong).map(({ name }) => name);

function* schemasIn(schema) {
  yield schema;
  for (const child of [...Object.values(schema.properties ?? {}), schema.items ?? []].flat()) yield* schemasIn(child);
}
const anySchema = (isWrong) => (tool) => [...schemasIn(tool.inputSchema)].some(isWrong);

describe('all three servers from one config', () => {
  test('have no name twice, and fewer than 70 tools', () => {
    expect(offenders((tool, index) => tools.findIndex(({ name }) => name === tool.name) !== index)).toEqual([]);
    expect(tools.length).toBeLessThan(70);
  });

  test.each(
    Object.entries({
      'a plain name': ({ name }) => !/^[a-z][a-z0-9_]{0,39}$/.test(name),
      "a name that Cursor takes with its server's": ({ server, name }) => server.length + name.length >= 60,
      'a description': ({ description }) => !description,
      'an object as its input': ({ inputSchema }) => inputSchema.type !== 'object',
      'items on every array': anySchema(({ type, items }) => type === 'array' && !items),
      'one type for each value, never null': anySchema(({ type }) => typeof type !== 'string' || type === 'null'),
      'no references or combinators': anySchema((schema) =>
        ['$ref', '$defs', 'anyOf', 'oneOf', 'allOf', 'not', 'nullable'].some((word) => word in schema),
      ),
      'its bounds and defaults in words too': anySchema((schema) =>
        ['minimum', 'maximum', 'default'].some(
          (word) => word in schema && !schema.description?.includes(JSON.stringify(schema[word])),
        ),
      ),
      'annotations that agree': ({ annotations: { readOnlyHint, destructiveHint } }) =>
        typeof readOnlyHint !== 'boolean' || (readOnlyHint && destructiveHint),
    }),
  )('give each tool %s', (_, isWrong) => {
    expect(offenders(isWrong)).toEqual([]);
  });
});

test.each(APPS)('init has Codex pass on every variable of its own that %s reads', async (app) => {
  const folder = join(repositoryRoot, 'apps', app, 'src');
  const sources = readdirSync(folder, { recursive: true }).filter((path) => path.endsWith('.ts'));
  const reads = /(?:variable\('|process\.env\.)((?:AGENT|ANTHROPIC|GITHUB|SENTRY|OTEL)[A-Z_]+)/g;
  const names = sources.flatMap((path) =>
    [...readFileSync(join(folder, path), 'utf8').matchAll(reads)].map(([, name]) => name),
  );
  const { stdout } = await runCli({ args: [builtServer(app), 'init', '--client=codex', '--print'], cwd: tempFolder() });
  expect(stdout).toContain('env_vars');
  // Those of GitHub Actions are never a client's to pass.
  expect(
    names.filter((name) => !stdout.includes(`"${name}"`) && !/^GITHUB_(ACTION|EVENT|OUTPUT|RUN|STEP)/.test(name)),
  ).toEqual([]);
});
