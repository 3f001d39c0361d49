import { readDefinition } from '../../src/mtdf/index.ts';

const described = (subcommand) => ({
  description: 'd',
  ...subcommand,
  subcommand: subcommand.subcommand?.map(described),
});

export const read = (fields, path = 'tool.json') =>
  readDefinition(path, Buffer.from(JSON.stringify(described({ name: 'tool', command: 'tool', ...fields }), null, 2)));
