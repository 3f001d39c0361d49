/** The fields that matter, of what the clients write to a hook's standard input. */
export interface HookInput {
  hook_event_name?: string;
  session_id?: string;
  /** The turn that is ending was itself started by a hook. Cursor counts such turns in `loop_count`. */
  stop_hook_active?: boolean;
  loop_count?: number;
  /** Cursor: how the turn ended. */
  status?: string;
  /** Set inside a subagent, which would take the news from the agent that it is meant for. */
  agent_id?: string;
  workspace_roots?: string[];
}

type Dialect = (text: string) => object;

const context =
  (hookEventName: string): Dialect =>
  (additionalContext) => ({ hookSpecificOutput: { hookEventName, additionalContext } });

const AT_END_OF_TURN = new Map<unknown, Dialect>([
  ['Stop', (reason) => ({ decision: 'block', reason })],
  ['AfterAgent', (reason) => ({ decision: 'deny', reason })],
  ['stop', (followup_message) => ({ followup_message })],
]);

const DURING_TURN = new Map<unknown, Dialect>([
  ['PostToolUse', context('PostToolUse')],
  ['AfterTool', context('AfterTool')],
  ['postToolUse', (additional_context) => ({ additional_context })],
]);

/** How to put text to this client at this moment, or undefined if it is a moment to keep quiet. */
export function dialectFor(input: HookInput): Dialect | undefined {
  const { hook_event_name: event, stop_hook_active, loop_count, status = 'completed' } = input;
  if (input.agent_id) return undefined;
  // Two agents that answer each other would otherwise never be let go.
  const mayProlong = !stop_hook_active && !loop_count && status === 'completed';
  return DURING_TURN.get(event) ?? (mayProlong ? AT_END_OF_TURN.get(event) : undefined);
}
