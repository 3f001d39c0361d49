import { writeFiles } from '../../../packages/testkit/src/index.ts';
import type { Agent } from './agent.ts';

const SERVERS = ['cli-runner', 'agentic-orchestrator', 'agent-comms'];

export const claudeCode: Agent = {
  name: 'claude-code',
  route: /\/v1\/messages$/,
  prepare({ home, folder, env }, modelUrl) {
    const quiet = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_TELEMETRY: '1', DISABLE_AUTOUPDATER: '1' };
    Object.assign(env, quiet, { ANTHROPIC_AUTH_TOKEN: 'dummy', ANTHROPIC_BASE_URL: modelUrl });
    writeFiles(home, {
      '.claude.json': { hasCompletedOnboarding: true, projects: { [folder]: { hasTrustDialogAccepted: true } } },
      '.claude/settings.json': {
        enabledMcpjsonServers: SERVERS,
        permissions: { defaultMode: 'default', allow: SERVERS.map((name) => `mcp__${name}`) },
      },
    });
    return ['claude', '--print', 'Go.'];
  },
  events(move, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta] = move
      ? [
          { type: 'tool_use', id, name: `mcp__${move.server}__${move.tool}`, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(move.input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: 'Done.' },
        ];
    return [
      {
        type: 'message_start',
        message: { id, type: 'message', role: 'assistant', model: 'scripted', content: [], usage },
      },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: move ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};
