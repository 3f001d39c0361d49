import { defineTool, findTool, parseArguments, type Tool } from '@troika-mcp/core/mcp';
import { TroikaError } from '@troika-mcp/core/validation';
import * as z from 'zod';

/** Runs a tool that is not in the list. One approval of this tool must never cover a destructive one. */
export function callTool(tools: readonly Tool[]): Tool {
  const reachable = tools.filter((tool) => !tool.annotations.destructiveHint).map((tool) => tool.annotations);
  return defineTool({
    name: 'call_tool',
    description: 'Run a tool found with find_tool.',
    input: z.object({
      name: z.string().describe("The tool's name"),
      arguments: z.record(z.string(), z.unknown()).optional().describe("The tool's arguments"),
    }),
    annotations: {
      readOnlyHint: reachable.every((each) => each.readOnlyHint),
      destructiveHint: reachable.every((each) => each.destructiveHint === false) ? false : undefined,
    },
    handler({ name, arguments: args = {} }, call) {
      const tool = findTool(tools, name);
      if (tool.annotations.destructiveHint) {
        const next = `Call ${name} itself; if it is not in your tool list, ask the user to raise --max-tools.`;
        throw new TroikaError('DESTRUCTIVE_TOOL', `${name} can destroy data, so call_tool does not run it.`, { next });
      }
      return tool.handler(parseArguments(tool, args), call);
    },
  });
}
