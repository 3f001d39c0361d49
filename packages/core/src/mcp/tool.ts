import type * as z from 'zod';

export const TOOL_NAME = /^[a-z][a-z0-9_]{0,39}$/;

/** Both hints must be thought of: clients assume the worst of a missing one, and ask the user each time. */
export interface Annotations {
  readOnlyHint: boolean;
  /** Undefined only where nobody knows. */
  destructiveHint: boolean | undefined;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
}

export interface Reply {
  text: string;
  isError?: boolean;
  /** The status for `call` on the command line, where it is more than success or failure. */
  exitCode?: number | undefined;
  /** Exempts the reply from the size limit, for content that must not be cut. */
  whole?: boolean;
}

/** One call of one tool, from a client or from the command line. */
export interface Call {
  readonly via: 'mcp' | 'cli';
  /** Aborted when the caller cancels, or the server stops with the call still open. */
  readonly signal: AbortSignal;
  /** How long the call may block (`--max-wait`), or `Infinity`. */
  readonly maxWaitMs: number;
  /** A hint for the person watching. It is dropped unless the caller asked for progress and still waits. */
  progress(message: string): void;
  /** Runs once the reply has been written. */
  onDelivered(action: () => unknown): void;
  /** Runs if the model will not see the reply: the call was cancelled, even just after `onDelivered` ran. */
  onLost(action: () => unknown): void;
}

/** The one declaration behind a tool's MCP listing, its command line and its reference page. */
export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  readonly name: string;
  readonly description: string;
  readonly input: Input;
  /** The JSON Schema that `input` is made from, if it is. Listing the tool then leaves `input` unbuilt. */
  readonly jsonSchema?: z.core.JSONSchema.JSONSchema;
  readonly annotations: Annotations;
  handler(args: z.output<Input>, call: Call): Promise<Reply> | Reply;
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  if (!TOOL_NAME.test(tool.name)) throw new TypeError(`The tool name "${tool.name}" does not match ${TOOL_NAME}.`);
  return tool;
}

export function jsonReply(data: unknown): Reply {
  return { text: JSON.stringify(data) };
}
