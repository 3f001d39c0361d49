import { TroikaError } from '@troika-mcp/core/validation';
import type { ModelReply } from './model.ts';

const CAUSES: Record<string, string> = {
  max_tokens: 'its reply was cut off at the output limit',
  refusal: 'it refused the request',
  model_context_window_exceeded: 'the conversation outgrew its context window',
  schema_enforcement_failed: 'it could not keep to the required format',
  stop_sequence: 'it hit a stop sequence',
  pause_turn: 'it paused and did not go on',
  end_turn: 'it ended its turn without finishing',
};

export function stoppedEarly({ stop_reason: reason }: ModelReply): TroikaError {
  return new TroikaError(
    'MODEL_STOPPED',
    `The model stopped early: ${CAUSES[reason ?? ''] ?? 'no answer came'} (${reason}).`,
  );
}

export function textOf({ content }: ModelReply): string {
  return content.map((block) => (block.type === 'text' ? block.text : '')).join('');
}
