import { type Annotations, type Call, defineTool, type Tool } from '@troika-mcp/core/mcp';
import { REPLY_LIMIT, ValidationError } from '@troika-mcp/core/validation';
import * as z from 'zod';
import type { IRoomsAPI } from '../library/interface.ts';
import { name } from '../library/values.ts';
import { fitting } from '../messages/page.ts';

/** What is left of a reply for its list, after the other fields. */
export const LIST_CHARS = REPLY_LIMIT - 400;

export const READS: Annotations = { readOnlyHint: true, destructiveHint: false };
export const WRITES: Annotations = { readOnlyHint: false, destructiveHint: false };
export const DESTROYS: Annotations = { readOnlyHint: false, destructiveHint: true };

export const offset = z.int().min(0).optional().describe('Items to skip');

export interface Caller {
  api: IRoomsAPI;
  call: Call;
  signal: AbortSignal;
  /** Who is calling, if that is known. */
  viewer: string | undefined;
  /** Who is calling, for a tool that cannot do without. */
  agent(): string;
}

interface Declaration<Shape extends z.ZodRawShape> {
  suffix: string;
  description: string;
  /** Every tool also takes `agentName`. */
  input: Shape;
  annotations: Annotations;
  run(args: z.output<z.ZodObject<Shape>>, caller: Caller): Promise<object>;
}

export type CommsTool = (api: IRoomsAPI, flagAgent: string | undefined) => Tool;

function callerOf(api: IRoomsAPI, call: Call, given: string | undefined): Caller {
  const used = api.agentNames;
  const viewer = given ?? (used.length === 1 ? used[0] : undefined);
  const agent = (): string => {
    if (viewer !== undefined) return viewer;
    const reason =
      used.length > 1
        ? `Several names are in use here: ${used.join(', ')}.`
        : 'Choose a name of your own, such as your role, and enter a room with it.';
    throw new ValidationError('"agentName" is required.', reason);
  };
  return { api, call, signal: call.signal, viewer, agent };
}

export function commsTool<Shape extends z.ZodRawShape>(declaration: Declaration<Shape>): CommsTool {
  const { suffix, description, input, annotations, run } = declaration;
  return (api, flagAgent) =>
    defineTool<z.ZodObject>({
      name: `agent_communication_${suffix}`,
      description,
      input: z.object({ agentName: name.optional().describe('Your name, unless already known'), ...input }),
      annotations,
      async handler({ agentName = flagAgent, ...args }, call) {
        const caller = callerOf(api, call, agentName as string | undefined);
        // Lists are paged to fit, and a single message that is longer than a page is never cut.
        return { text: JSON.stringify(await run(args as z.output<z.ZodObject<Shape>>, caller)), whole: true };
      },
    });
}

/** The part of a list that fits a reply, and the fields that say how to get the rest. */
export function pageOf<Item>(items: Item[], start = 0): [Item[], { hasMore?: true; nextOffset?: number }] {
  const page = fitting(items.slice(start), LIST_CHARS);
  const nextOffset = start + page.length;
  return [page, nextOffset < items.length ? { hasMore: true, nextOffset } : {}];
}
