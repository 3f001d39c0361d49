import { defineTool, inputSchemaOf, type Tool } from '@troika-mcp/core/mcp';
import { clip, nearestName, REPLY_LIMIT } from '@troika-mcp/core/validation';
import * as z from 'zod';

const DETAILED_MATCHES = 3;
const PART_LIMIT = REPLY_LIMIT / 2 - 300;

function relevance({ name, description }: Tool, words: readonly string[]): number {
  const text = description.toLowerCase();
  const nameWords = name.split('_');
  const score = (word: string): number =>
    nameWords.includes(word) ? 4 : name.includes(word) ? 2 : Number(text.includes(word));
  return words.reduce((sum, word) => sum + score(word), 0);
}

function search(tools: readonly Tool[], query: string): Tool[] {
  const words: string[] = query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const named = tools.filter((tool) => tool.name === words.join('_'));
  if (named.length > 0) return named;
  const scored = tools.map((tool) => ({ tool, score: relevance(tool, words) })).filter(({ score }) => score > 0);
  if (scored.length > 0) return scored.sort((a, b) => b.score - a.score).map(({ tool }) => tool);
  const nearest = nearestName(
    query,
    tools.map((tool) => tool.name),
  );
  return tools.filter((tool) => tool.name === nearest);
}

function howToCall(tool: Tool, unlisted: readonly Tool[]): string {
  if (!unlisted.includes(tool)) return 'call it directly';
  if (!tool.annotations.destructiveHint) return 'run it with call_tool';
  return `destructive, so not through call_tool: ask the user to raise --max-tools`;
}

function detail(tool: Tool, unlisted: readonly Tool[]): string {
  const { properties, required } = inputSchemaOf(tool);
  const { working_directory: _folder, timeout_seconds: _timeout, ...own } = properties;
  const lines = Object.entries(own).map(([name, { type, items, enum: choices, description = '' }]) => {
    const kind = choices?.join('|') ?? (items ? `${items.enum?.join('|') ?? items.type}[]` : type);
    return `  ${name} (${kind}${required?.includes(name) ? ', required' : ''}) ${clip(description, 160)}`.trimEnd();
  });
  return [`${tool.name} (${howToCall(tool, unlisted)}): ${clip(tool.description, 400)}`, ...lines].join('\n');
}

const namesOf = (tools: readonly Tool[]): string => clip(tools.map((tool) => tool.name).join(', '), PART_LIMIT);

export function findTool(tools: readonly Tool[], unlisted: readonly Tool[]): Tool {
  const families = [...new Set(unlisted.map((tool) => tool.name.split('_', 1).join('')))];
  return defineTool({
    name: 'find_tool',
    description: `Find one of ${unlisted.length} more tools (${clip(families.join(', '), 200)}) and its arguments, to run with call_tool.`,
    input: z.object({ query: z.string().max(200).optional().describe('Words or a name; leave out to list them all') }),
    annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
    handler({ query = '' }) {
      const matches = search(tools, query);
      if (matches.length === 0)
        return { text: `${query.trim() && 'Nothing matches. '}Unlisted tools: ${namesOf(unlisted)}` };
      const details = matches.slice(0, DETAILED_MATCHES).map((tool) => detail(tool, unlisted));
      // The best match is shown even if it is large; the others only while there is room.
      const shown = details.filter((_, at) => at === 0 || details.slice(0, at + 1).join('').length <= PART_LIMIT);
      const others = matches.slice(shown.length, shown.length + 20);
      return { text: [...shown, ...(others.length > 0 ? [`Also: ${namesOf(others)}`] : [])].join('\n\n') };
    },
  });
}
