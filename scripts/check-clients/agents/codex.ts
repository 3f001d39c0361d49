import { writeFiles } from '../../../packages/testkit/src/index.ts';
import type { Agent } from './agent.ts';

export const codex: Agent = {
  name: 'codex',
  route: /\/responses$/,
  prepare({ home, folder, env }, modelUrl) {
    env.SCRIPTED_KEY = 'dummy';
    const config = `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
model_providers.scripted = { name = "scripted", base_url = "${modelUrl}/v1", env_key = "SCRIPTED_KEY" }
projects."${folder}".trust_level = "trusted"
`;
    writeFiles(home, { '.codex/config.toml': config });
    // Nobody is there to approve the tools and hooks, which are this repository's own.
    return ['codex', 'exec', '--dangerously-bypass-approvals-and-sandbox', '--dangerously-bypass-hook-trust', 'Go.'];
  },
  events(move, id) {
    const item = move
      ? {
          type: 'function_call',
          call_id: id,
          namespace: `mcp__${move.server.replaceAll('-', '_')}`,
          name: move.tool,
          arguments: JSON.stringify(move.input),
        }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id } },
    ];
  },
};
