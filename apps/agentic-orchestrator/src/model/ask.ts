import type Anthropic from '@anthropic-ai/sdk';
import { zodOutputFormat } from '@anthropic-ai/sdk/helpers/zod';
import { messageOf, TroikaError } from '@troika-mcp/core/validation';
import * as z from 'zod';
import { mask } from '../text/mask.ts';
import { UNTRUSTED_NOTICE } from '../text/prompt-parts.ts';
import type { Model } from './model.ts';
import { stoppedEarly, textOf } from './stop-reasons.ts';

const ATTEMPTS = 3;
const OUTPUT_TOKENS = 16_000;

export interface Question<Schema extends z.ZodType> {
  system: string;
  prompt: string;
  schema: Schema;
  /** What is wrong with an answer of the right shape, if anything. */
  objection?(answer: z.output<Schema>): string | undefined;
}

function read<Schema extends z.ZodType>(
  text: string,
  { schema, objection }: Question<Schema>,
): { answer: z.output<Schema> } | { fault: string } {
  try {
    const answer = schema.parse(JSON.parse(text));
    const fault = objection?.(answer);
    return fault ? { fault } : { answer };
  } catch (error) {
    return { fault: error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error) };
  }
}

/** Asks for structured output. A faulty answer goes back to the model with the reason. */
export async function ask<Schema extends z.ZodType>(
  model: Model,
  question: Question<Schema>,
): Promise<z.output<Schema>> {
  // Without the helper's own parser, which would hide a refusal or a cut-off behind a syntax error.
  const { type, schema } = zodOutputFormat(question.schema);
  const system = `${question.system}\n\n${UNTRUSTED_NOTICE}`;
  const messages: Anthropic.MessageParam[] = [{ role: 'user', content: mask(question.prompt) }];
  for (let attempt = 1; ; attempt++) {
    const reply = await model.reply({
      system,
      messages,
      max_tokens: OUTPUT_TOKENS,
      output_config: { format: { type, schema } },
    });
    if (reply.stop_reason !== 'end_turn' || !textOf(reply).trim()) throw stoppedEarly(reply);
    const result = read(textOf(reply), question);
    if ('answer' in result) return result.answer;
    if (attempt === ATTEMPTS) {
      throw new TroikaError('MODEL_INVALID', `The model gave ${ATTEMPTS} unusable answers. The last: ${result.fault}`);
    }
    messages.push(
      { role: 'assistant', content: reply.content },
      { role: 'user', content: `That answer cannot be used. ${result.fault}\nAnswer again, in full.` },
    );
  }
}
