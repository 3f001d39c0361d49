import assert from 'node:assert';
import { connectRealClient } from '@troika-mcp/testkit';
import { discountChange, flawedDiscountChange, projectFiles } from '@troika-mcp/testkit/project';
import { finished } from '../test/stage/finished.ts';
import { call, taskOf, turns, write } from '../test/stage/script.ts';
import { Stage } from '../test/stage/stage.ts';

export function show(heading: string, text = ''): void {
  console.log(
    `\n${heading}\n${text
      .replace(/^<!--.*\n/, '')
      .trimEnd()
      .replace(/^/gm, '  ')}`,
  );
}

const firstAttempt = turns(call('read', { path: 'src/cart.ts' }), write(flawedDiscountChange));
const repair = turns(
  call('edit', {
    path: 'src/discount.ts',
    old_text: '(cents * (100 - percent)) / 100',
    new_text: 'Math.round((cents * (100 - percent)) / 100)',
  }),
  call('run', { command: 'npm test' }),
);

/** The official MCP client takes an issue to a pull request. The first attempt fails a test, and is repaired. */
export async function demoRepairedRun(): Promise<void> {
  const stage = await Stage.start({
    files: { ...projectFiles(), '.github/CODEOWNERS': '/src/ @developer\n' },
    parts: { codegen: (request) => (taskOf(request) === 'repair' ? repair : firstAttempt)(request) },
  });
  const { github } = stage;
  const client = await connectRealClient(stage.launch());
  try {
    const { issue } = github.thread(1);
    show(`Issue #1: ${issue.title}`, issue.body ?? '');
    console.log('\n> agentic_run {"issue_number":1}');
    const { text, isError } = await finished(client, 'agentic_run', { issue_number: 1 });
    assert(!isError, text);
    show('What the agents did:', (await client.call('agentic_output', { id: /job_\w+/.exec(text)?.[0] })).text);

    const [pull] = github.pulls;
    assert(pull?.draft);
    assert.match(text, /"passed":true.*"repairs":1/);
    assert.equal(github.file(pull.head.ref, 'src/discount.ts'), discountChange['src/discount.ts']);
    show(
      `The issue's labels (${stage.labels().join(', ')}) and its progress comment:`,
      github.thread(1).comments[0]?.body,
    );
    const reviewers = pull.requested_reviewers.map(({ login }) => login).join(', ');
    show(`Draft pull request #${pull.number}, "${pull.title}", for ${reviewers} to review:`, pull.body ?? '');
  } finally {
    await client.close();
    await stage.close();
  }
}
