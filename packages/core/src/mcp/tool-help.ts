import { inputSchemaOf, type PropertySchema } from './input-schema.ts';
import type { Tool } from './tool.ts';

interface ArgumentRow {
  name: string;
  type: string;
  description: string;
}

function typeName(schema: PropertySchema): string {
  if (schema.items) return `${typeName(schema.items)}[]`;
  return schema.enum?.join(' | ') ?? schema.type;
}

function argumentRows(tool: Tool): ArgumentRow[] {
  const { properties, required = [] } = inputSchemaOf(tool);
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    type: `${typeName(schema)}${required.includes(name) ? ', required' : ''}`,
    description: schema.description ?? '',
  }));
}

function columns(rows: [string, string][]): string {
  const width = Math.max(0, ...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `${left.padEnd(width)}  ${right}`.trimEnd()).join('\n');
}

export function toolList(tools: readonly Tool[]): string {
  return columns(tools.map((tool) => [tool.name, tool.description.split(/(?<=\.) |\n/, 1).join('')]));
}

export function toolHelp(tool: Tool): string {
  const flags = columns(argumentRows(tool).map((row) => [`  --${row.name} <${row.type}>`, row.description]));
  return `${tool.name}: ${tool.description}\n\n${flags}`.trimEnd();
}

function effectOf({ annotations }: Tool): string {
  if (annotations.readOnlyHint) return ' *Read-only.*';
  return annotations.destructiveHint ? ' *May destroy data.*' : '';
}

/** The reference page, in Markdown. */
export function toolReference(server: string, tools: readonly Tool[]): string {
  const cell = (text: string): string => text.replace(/[|<]/g, '\\$&').replace(/\n/g, ' ');
  const sections = tools.map((tool) => {
    const rows = argumentRows(tool).map((row) => `| \`${row.name}\` | ${cell(row.type)} | ${cell(row.description)} |`);
    const table = rows.length > 0 ? `\n\n| Argument | Type | Meaning |\n|---|---|---|\n${rows.join('\n')}` : '';
    return `## ${tool.name}\n\n${tool.description}${effectOf(tool)}${table}`;
  });
  return [`# ${server} tools`, 'Generated from the tool declarations by `pnpm generate`.', ...sections].join('\n\n');
}
