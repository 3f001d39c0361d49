import { type CommandLine, inputSchemaOf, parseArguments, type Tool } from '@troika-mcp/core/mcp';
import { InvalidArgumentError, Option } from 'commander';
import type { AgentTool } from '../tools/agent-tool.ts';
import { performInTerminal } from './terminal.ts';

function numberIn(word: string): number {
  if (/^#?\d+$/.test(word)) return Number(word.replace('#', ''));
  throw new InvalidArgumentError('It must be a number, such as 12.');
}

/** A tool as a command: its operand is the issue, and each other argument is a flag. */
export function addToolCommand({ program, host }: CommandLine<unknown>, tool: AgentTool): void {
  const declared = tool as Omit<Tool, 'handler'> as Tool;
  const { properties, required = [] } = inputSchemaOf(declared);
  const [name = '', operand = ''] = tool.command.split(' ');
  const isList = properties[tool.operand]?.type === 'array';
  const command = program
    .command(name)
    .summary(tool.description.split(/(?<=\.) /, 1).join(''))
    .description(tool.description)
    .argument(operand, properties[tool.operand]?.description ?? '', (word, earlier: number | number[] | undefined) =>
      isList ? [earlier ?? [], numberIn(word)].flat() : numberIn(word),
    );

  const flags = Object.entries(properties)
    .filter(([argument]) => ![tool.operand, 'issue_number'].includes(argument))
    .map(([argument, { type, description, enum: choices }]) => {
      const value = type === 'boolean' ? '' : type === 'array' ? ' <values...>' : ' <value>';
      const option = new Option(`--${argument.replaceAll('_', '-')}${value}`, description);
      if (choices) option.choices(choices.map(String));
      command.addOption(option.makeOptionMandatory(required.includes(argument)));
      return [argument, option.attributeName()] as const;
    });

  command.option('--json', 'Print the result as JSON.').action((value: unknown, given: Record<string, unknown>) => {
    const args = {
      [tool.operand]: value,
      ...Object.fromEntries(flags.map(([argument, key]) => [argument, given[key]])),
    };
    return performInTerminal(host().workspace, given.json === true, async (context) =>
      tool.perform(parseArguments(declared, args), context),
    );
  });
}
