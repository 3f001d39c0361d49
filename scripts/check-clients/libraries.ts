import assert from 'node:assert/strict';
import { connectRealClient } from '../../packages/testkit/src/index.ts';
import { NOTE, Project } from './project.ts';

const CALLS: Record<string, [string, Record<string, unknown>, string]> = {
  'cli-runner': ['cat', { paths: ['note.txt'] }, NOTE],
  'agentic-orchestrator': ['agentic_status', {}, 'No jobs'],
  'agent-comms': ['agent_communication_list_rooms', {}, 'rooms'],
};

async function configuredProject(): Promise<Project> {
  const project = new Project();
  await project.server('cli-runner', 'init', '--client', 'claude-code', '--all');
  assert.deepEqual(new Set(project.servers().map(([name]) => name)), new Set(Object.keys(CALLS)));
  return project;
}

export async function checkInspector(): Promise<void> {
  const project = await configuredProject();
  project.env.MCP_INSPECTOR_SECRET_STORE = 'memory';
  for (const [name] of project.servers()) {
    const args = ['--cli', '--config', '.mcp.json', '--server', name, '--method', 'tools/list', '--strict'];
    const { tools }: { tools: { name: string }[] } = JSON.parse(await project.run('mcp-inspector', ...args));
    assert.ok(
      tools.some((tool) => tool.name === CALLS[name]?.[0]),
      `${name} lists its tools`,
    );
  }
}

export async function checkLibrary(library: 'sdk' | 'client'): Promise<void> {
  const project = await configuredProject();
  for (const [name, { args }] of project.servers()) {
    const [tool, input, expected] = CALLS[name] ?? assert.fail(name);
    const client = await connectRealClient({ args, cwd: project.folder, env: project.env }, library);
    try {
      assert.ok((await client.toolNames()).includes(tool), `${name} lists ${tool}`);
      const { text, isError } = await client.call(tool, input);
      assert.ok(!isError && text.includes(expected), text);
    } finally {
      await client.close();
    }
  }
}
