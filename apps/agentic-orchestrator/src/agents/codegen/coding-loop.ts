import type Anthropic from '@anthropic-ai/sdk';
import { TroikaError, ValidationError } from '@troika-mcp/core/validation';
import * as z from 'zod';
import type { Model, ModelReply } from '../../model/model.ts';
import { stoppedEarly } from '../../model/stop-reasons.ts';
import { type CodingTool, codingTool, declarationOf, useTool } from './toolbox.ts';
import type { Transcript } from './transcript.ts';

const OUTPUT_TOKENS = 32_000;
const CACHED = { type: 'ephemeral' } as const;
const REMINDER = 'Nobody can answer you. Go on with the task, and call finish when it is done.';

export interface Loop {
  model: Model;
  system: string;
  tools: readonly CodingTool[];
  transcript: Transcript;
  maxSteps: number;
  signal: AbortSignal;
  /** Stores the files as they stand, and gives the id of their tree. */
  snapshot(): Promise<string>;
  onCall(call: Anthropic.ToolUseBlock): void;
}

/** Whether the model has merely paused to talk, which it may do once between tool calls. */
function deservesReminder({ content, stop_reason }: ModelReply, transcript: Transcript): boolean {
  const hasPaused = stop_reason === 'end_turn' || stop_reason === 'pause_turn';
  const hasOnlyTalked = content.some(({ type }) => type === 'text') && content.every(({ type }) => type !== 'tool_use');
  return hasPaused && hasOnlyTalked && transcript.lastResponse !== REMINDER;
}

/** Lets the model work until it calls `finish`, and gives its summary. It goes on from where the transcript ends. */
export async function runCodingLoop(loop: Loop): Promise<string> {
  const { model, transcript, maxSteps, signal } = loop;
  const startedAt = Date.now() - transcript.elapsedMs;
  let summary: string | undefined;
  let results: Anthropic.ToolResultBlockParam[] = [];
  const finish = codingTool({
    name: 'finish',
    description: 'Ends the task. Call it only when the work is done and the checks pass.',
    input: z.object({ summary: z.string().min(1).describe('What you changed and why, in a few sentences.') }),
    async use(input) {
      if (results.some(({ is_error }) => is_error)) throw new ValidationError('A call before this one failed.');
      summary = input.summary;
      return 'Finished.';
    },
  });
  const tools = [...loop.tools, finish];
  const request = {
    // The first breakpoint is shared by all tasks of a run; the second moves with the conversation.
    system: [{ type: 'text' as const, text: loop.system, cache_control: CACHED }],
    cache_control: CACHED,
    tools: tools.map(declarationOf),
    max_tokens: OUTPUT_TOKENS,
  };
  const keep = (reply: ModelReply): void => transcript.add({ type: 'reply', reply });

  for (;;) {
    if (!transcript.pendingReply && transcript.steps >= maxSteps) {
      throw new TroikaError('TASK_BUDGET', `The task was not finished in ${maxSteps} steps (limits.stepsPerTask).`);
    }
    const reply =
      transcript.pendingReply ?? (await model.reply({ ...request, messages: transcript.messages }, { signal, keep }));
    const calls = reply.stop_reason === 'tool_use' ? reply.content.filter((block) => block.type === 'tool_use') : [];
    if (calls.length === 0 && !deservesReminder(reply, transcript)) throw stoppedEarly(reply);

    results = [];
    for (const call of calls) {
      loop.onCall(call);
      results.push(await useTool(tools, call));
      signal.throwIfAborted();
    }
    if (summary !== undefined) return summary;
    const content = calls.length > 0 ? results : REMINDER;
    transcript.add({ type: 'response', content, tree: await loop.snapshot(), elapsedMs: Date.now() - startedAt });
  }
}
