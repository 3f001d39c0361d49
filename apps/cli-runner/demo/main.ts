// The official MCP client works on a small Node project through cli-runner, with no configuration.
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { builtServer, connectRealClient, tempFolder, writeFiles } from '@troika-mcp/testkit';

const priceSource = (rounding: string): string => `export const withTax = (cents) => Math.${rounding}(cents * 1.1);\n`;

const project = tempFolder({
  'package.json': { type: 'module', scripts: { test: 'node check.js', dev: 'node server.js' } },
  'price.js': priceSource('ceil'),
  'check.js': `import { withTax } from './price.js';
await new Promise((resolve) => setTimeout(resolve, 800));
for (let item = 1; item <= 20000; item++) {
  const cents = item === 12345 ? 100 : 5;
  if (withTax(cents) === (cents === 100 ? 110 : 6)) console.log('ok ' + item);
  else { console.log('FAILED ' + item + ': expected 110, got ' + withTax(cents)); process.exitCode = 1; }
}`,
  'server.js': `import { createServer } from 'node:http';
const server = createServer().listen(0, '127.0.0.1', () => console.log('listening on ' + server.address().port));`,
});
const home = tempFolder({ gitconfig: '[user]\nname = Demo\nemail = demo@example.com\n' });
const env = { XDG_STATE_HOME: home, XDG_CONFIG_HOME: home, GIT_CONFIG_GLOBAL: `${home}/gitconfig` };
execFileSync('git', ['init', '--quiet', '--initial-branch=main'], { cwd: project });
const client = await connectRealClient({ args: [builtServer('cli-runner'), '--root', project], env });

async function call(tool: string, args: Record<string, unknown> = {}): Promise<string> {
  const { text } = await client.call(tool, args);
  // The reply has more passing lines than a person needs to see.
  const shown = text.replace(/(^ok \d+\n)(?:ok \d+\n){2,}(ok \d+)$/gm, '$1(more passing lines)\n$2');
  console.log(`\n> ${tool} ${JSON.stringify(args)}\n${shown.replace(/^/gm, '  ')}`);
  return text;
}

const idIn = (reply: string): string | undefined => /job_\w+/.exec(reply)?.[0];

/** A slow machine makes a job of any command. */
async function finished(tool: string, args?: Record<string, unknown>): Promise<string> {
  const reply = await call(tool, args);
  return reply.includes('still running') ? call('await', { id: idIn(reply) }) : reply;
}

try {
  console.log(`\n## cli-runner\n\nTools that fit this project: ${(await client.toolNames()).join(', ')}`);

  console.log('\nTests and a dev server start in the background, and the agent goes on working.');
  const [tests, server] = (await Promise.all([call('npm_test'), call('npm_dev')])).map(idIn);
  await call('git_status');

  console.log('\nOf 20,000 lines of output, the reply has the one that matters.');
  assert.match(await call('await', { id: tests }), /exit 1[\s\S]*FAILED 12345: expected 110, got 111/);
  assert.match(await call('await', { id: server, until: 'listening' }), /^Found/);

  console.log('\nAfter the fix: test again, commit, and end the server.');
  writeFiles(project, { 'price.js': priceSource('round') });
  assert.match(await finished('npm_test'), /exit 0/);
  await finished('git_add', { paths: ['.'] });
  assert.match(
    await finished('git_commit', { message: 'Round prices; "$(quotes)" stay text' }),
    /"\$\(quotes\)" stay text/,
  );
  await call('cancel', { id: server, reason: 'done' });

  console.log('\nA path outside the project is refused.');
  assert.match(await call('git_add', { paths: ['../elsewhere'] }), /outside the allowed workspace/);
} finally {
  await client.close();
  for (const folder of [project, home]) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
