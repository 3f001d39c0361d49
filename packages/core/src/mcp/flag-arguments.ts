import { messageOf, suggestName, ValidationError } from '../validation/index.ts';
import { inputSchemaOf, type PropertySchema } from './input-schema.ts';
import type { Tool } from './tool.ts';

/** `--room-name`, `--room_name` and `--roomName` are one flag. */
const spelling = (name: string): string => name.replace(/[-_]/g, '').toLowerCase();

export function argumentNamed(tool: Tool, flag: string): string | undefined {
  const names = Object.keys(inputSchemaOf(tool).properties);
  const bare = flag.replace(/^--?/, '');
  return names.find((name) => name === bare) ?? names.find((name) => spelling(name) === spelling(bare));
}

function parseJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new ValidationError(`${what} is not valid JSON: ${messageOf(error)}.`);
  }
}

/** A word that does not fit its type stays text, for the tool's own validation to refuse. */
function typed(word: string, schema: PropertySchema, flag: string): unknown {
  if (schema.type === 'object') return parseJson(word, `The value of ${flag}`);
  if (schema.type === 'boolean' && (word === 'true' || word === 'false')) return word === 'true';
  const numeric = schema.type === 'integer' || schema.type === 'number';
  return numeric && word.trim() !== '' && Number.isFinite(Number(word)) ? Number(word) : word;
}

/** A tool's arguments from command-line words: `--name value` flags, a JSON object, or both. */
export function argumentsFromWords(tool: Tool, words: readonly string[]): Record<string, unknown> {
  const { properties } = inputSchemaOf(tool);
  const args = new Map<string, unknown>();
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') continue;
    if (word.trimStart().startsWith('{')) {
      for (const entry of Object.entries(parseJson(word, 'The argument object') as object)) args.set(...entry);
      continue;
    }
    const [, flag, joined] = /^(-[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (flag === undefined) {
      throw new ValidationError(`"${word}" belongs to no flag.`, 'Write --name value, or one JSON object.');
    }
    const name = argumentNamed(tool, flag);
    const schema = name === undefined ? undefined : properties[name];
    if (name === undefined || schema === undefined) {
      throw new ValidationError(`${tool.name} has no argument "${flag}".`, suggestName(flag, Object.keys(properties)));
    }
    const isSwitch = schema.type === 'boolean' && rest[0] !== 'true' && rest[0] !== 'false';
    const value = joined ?? (isSwitch ? 'true' : rest.shift());
    if (value === undefined) throw new ValidationError(`${flag} needs a value.`);
    const earlier = args.get(name);
    if (schema.items) args.set(name, [earlier ?? [], typed(value, schema.items, flag)].flat());
    else args.set(name, typed(value, schema, flag));
  }
  return Object.fromEntries(args);
}
