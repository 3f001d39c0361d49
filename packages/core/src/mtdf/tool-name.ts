import { sha256 } from '../validation/index.ts';

const NAME_LIMIT = 40;
const HASH_LENGTH = 6;

export function snakeCase(name: string): string {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .match(/[a-z\d]+/g);
  return words?.join('_') ?? '';
}

/** `cargo_nextest` with `nextest run` is `cargo_nextest_run`: what the tool's name already says is not repeated. */
function withoutRepeat(tool: string, path: string): string {
  for (let at = tool.indexOf('_'); at !== -1; at = tool.indexOf('_', at + 1)) {
    const ending = `${tool.slice(at + 1)}_`;
    if (path.startsWith(ending)) return path.slice(ending.length);
  }
  return path;
}

/** The MCP name of a leaf. A name that is too long keeps its start and gets a hash of the whole. */
export function toolName(definitionName: string, subcommandNames: readonly string[]): string {
  const tool = snakeCase(definitionName);
  const path = snakeCase(subcommandNames.filter((name) => name !== 'default').join('_'));
  const name = [/^\d/.test(tool) && 'run', tool, withoutRepeat(tool, path)].filter(Boolean).join('_');
  if (name.length <= NAME_LIMIT) return name;
  const hash = sha256(name).slice(0, HASH_LENGTH);
  return `${name.slice(0, NAME_LIMIT - HASH_LENGTH - 1).replace(/_$/, '')}_${hash}`;
}
