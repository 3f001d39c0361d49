import type Anthropic from '@anthropic-ai/sdk';
import { clip, messageOf, suggestName, TroikaError, ValidationError } from '@troika-mcp/core/validation';
import * as z from 'zod';
import { mask } from '../../text/mask.ts';

const RESULT_LIMIT = 40_000;

export interface CodingTool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  /** What it throws goes back to the model. */
  use(input: z.output<Input>): Promise<string>;
}

export const codingTool = <Input extends z.ZodObject>(tool: CodingTool<Input>): CodingTool => tool;

export function declarationOf({ name, description, input }: CodingTool): Anthropic.Tool {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: 'input' });
  return { name, description, input_schema: { ...schema, type: 'object' } };
}

function explain(error: unknown): string {
  if (error instanceof z.ZodError) return z.prettifyError(error);
  return error instanceof TroikaError && error.next ? `${error.message} ${error.next}` : messageOf(error);
}

export async function useTool(
  tools: readonly CodingTool[],
  call: Anthropic.ToolUseBlock,
): Promise<Anthropic.ToolResultBlockParam> {
  const result = (text: string, is_error: boolean): Anthropic.ToolResultBlockParam => {
    const content = clip(mask(text), RESULT_LIMIT).trimEnd() || '(empty)';
    return { type: 'tool_result', tool_use_id: call.id, content, is_error };
  };
  try {
    const tool = tools.find(({ name }) => name === call.name);
    const names = tools.map(({ name }) => name);
    if (!tool) throw new ValidationError(`There is no tool "${call.name}".`, suggestName(call.name, names));
    return result(await tool.use(tool.input.parse(call.input)), false);
  } catch (error) {
    return result(explain(error), true);
  }
}
