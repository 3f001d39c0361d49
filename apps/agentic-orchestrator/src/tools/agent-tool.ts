import type { Tool } from '@troika-mcp/core/mcp';
import * as z from 'zod';
import type { CallContext, Result } from '../operations/operation.ts';
import type { RunRequest } from '../run/choose-run.ts';

/** The one declaration behind a tool and its command. */
export interface AgentTool<Input extends z.ZodObject = z.ZodObject> extends Omit<Tool<Input>, 'handler'> {
  /** The command, with its operand as commander writes it. */
  command: string;
  /** The argument that the operand fills. */
  operand: string;
  /** Whether workers do this call's work. */
  isQueued?(args: z.output<Input>): boolean;
  /** Imports its operation when called, so that the server starts without the API clients. */
  perform(args: z.output<Input>, context: CallContext): Promise<Result>;
}

export const agentTool = <Input extends z.ZodObject>(tool: AgentTool<Input>): AgentTool => tool;

/** These change labels, comments and their own branch, and delete nothing of anyone's. */
export const WRITES_TO_GITHUB = {
  readOnlyHint: false,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: true,
};

const TEXT_LIMIT = 65_536;

export const issueNumber = z
  .int()
  .min(1)
  .max(2 ** 31 - 1);

export const ARGUMENTS = {
  issue_number: issueNumber.describe('The number of the GitHub issue.'),
  title: z.string().max(1000).optional().describe("Replaces the issue's title. Fetched when absent."),
  text: z.string().max(TEXT_LIMIT).optional().describe("Replaces the issue's body. Fetched when absent."),
  base: z.string().min(1).optional().describe("The branch to build on. Default: the repository's default branch."),
  dry_run: z.boolean().optional().describe('Write nothing to GitHub. A later call without it reuses the work.'),
  restart: z.boolean().optional().describe("Begin again instead of resuming the issue's unfinished run."),
};

interface RunArguments {
  title?: string | undefined;
  body?: string | undefined;
  description?: string | undefined;
  priority?: string | undefined;
  base?: string | undefined;
  branch_name?: string | undefined;
  dry_run?: boolean | undefined;
  restart?: boolean | undefined;
}

export function requestFrom(issue: number, args: RunArguments): RunRequest {
  const { title, body = args.description, priority, base, branch_name: branch, dry_run: dryRun, restart } = args;
  return { issue, title, body, priority, base, branch, dryRun, restart };
}
