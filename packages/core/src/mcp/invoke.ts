import type * as z from 'zod';
import { clip, formatError, REPLY_LIMIT, suggestName, TroikaError, ValidationError } from '../validation/index.ts';
import type { Call, Reply, Tool } from './tool.ts';

/** Gemini CLI adds this to every tool for its own scheduling, and then forwards it. */
const CLIENT_ARGUMENT = 'wait_for_previous';
const REPORTED_ISSUES = 5;
/** Handlers page their replies to `REPLY_LIMIT`. This stops one that fails to before a client drops it. */
const REPLY_CEILING = REPLY_LIMIT * 1.5;

export function findTool(tools: readonly Tool[], name: string): Tool {
  const tool = tools.find((candidate) => candidate.name === name);
  if (tool) return tool;
  const names = tools.map((candidate) => candidate.name);
  throw new TroikaError('UNKNOWN_TOOL', `There is no tool "${clip(name, 80)}".`, { next: suggestName(name, names) });
}

function describeIssue(issue: z.core.$ZodIssue, given: Record<string, unknown>): string {
  const name = issue.path.join('.');
  if (issue.path.length === 1 && !Object.hasOwn(given, name)) return `"${name}" is required.`;
  const cause = issue.message.replace(/^Invalid input: |\.$/g, '');
  return name ? `"${name}": ${cause}.` : `${cause}.`;
}

export function parseArguments(tool: Pick<Tool, 'name' | 'input'>, args: unknown): Record<string, unknown> {
  if (typeof args !== 'object' || args === null || Array.isArray(args)) {
    throw new ValidationError(`The arguments of ${tool.name} must be an object.`);
  }
  const { shape } = tool.input;
  // Without a prototype, an absent argument named `constructor` reads as absent.
  const given: Record<string, unknown> = Object.create(null);
  for (const [name, value] of Object.entries(args)) {
    if (Object.hasOwn(shape, name)) {
      // Models write null for an argument that they mean to leave out.
      if (value !== null && value !== undefined) given[name] = value;
    } else if (name !== CLIENT_ARGUMENT) {
      const suggestion = suggestName(name, Object.keys(shape));
      throw new ValidationError(`${tool.name} has no argument "${clip(name, 80)}".`, suggestion);
    }
  }
  const parsed = tool.input.safeParse(given);
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.slice(0, REPORTED_ISSUES);
  throw new ValidationError(issues.map((issue) => describeIssue(issue, given)).join(' '));
}

export function errorReply(error: unknown, call?: Call): Reply {
  if (call?.signal.aborted) return errorReply(new TroikaError('CANCELLED', 'The call was ended before it finished.'));
  if (!(error instanceof TroikaError)) console.error(error);
  const misuse = error instanceof TroikaError && ['VALIDATION_ERROR', 'UNKNOWN_TOOL'].includes(error.code);
  return { text: clip(formatError(error), REPLY_LIMIT), isError: true, exitCode: misuse ? 2 : 1 };
}

/** Validates and runs one call. Every failure comes back as a reply. */
export async function invoke(tools: readonly Tool[], name: string, args: unknown, call: Call): Promise<Reply> {
  try {
    const tool = findTool(tools, name);
    const reply = await tool.handler(parseArguments(tool, args), call);
    if (reply.whole || call.via === 'cli' || reply.text.length <= REPLY_CEILING) return reply;
    const notice = `[Cut from ${reply.text.length} characters. Ask for less to see the rest.]`;
    return { ...reply, text: `${clip(reply.text, REPLY_LIMIT)}\n${notice}` };
  } catch (error) {
    return errorReply(error, call);
  }
}
