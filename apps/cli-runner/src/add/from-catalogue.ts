import { type Definition, type Subcommand, snakeCase } from '@troika-mcp/core/mtdf';
import { clip, suggestName, ValidationError } from '@troika-mcp/core/validation';
import type { Catalogue } from '../definitions/catalogue.ts';
import type { Proposal } from './save.ts';

export function shippedDefinition(name: string, catalogue: Catalogue): Definition | undefined {
  return catalogue.entries.find(({ definition }) => snakeCase(definition.name) === snakeCase(name))?.definition;
}

/** A shipped definition as a file of the user's own, without the keys that only the catalogue heeds. */
export function copyFromCatalogue(name: string, catalogue: Catalogue): Proposal {
  const shipped = shippedDefinition(name, catalogue);
  if (!shipped) {
    const names = catalogue.entries.map(({ definition }) => definition.name);
    throw new ValidationError(`The catalogue has no "${clip(name, 60)}".`, suggestName(name, names));
  }
  const switchedOff: string[] = [];
  // All of a user's own file is served, so a tool that waited for --enable must be switched off in another way.
  const own = ({ opt_in, subcommand, ...rest }: Subcommand): Subcommand => {
    if (opt_in) switchedOff.push(rest.name);
    return { ...(opt_in && { enabled: false }), ...rest, subcommand: subcommand?.map(own) };
  };
  const { $schema, detect, requires, opt_in, subcommand, ...rest } = shipped;
  const definition = { ...rest, subcommand: subcommand?.map(own) };
  const off = switchedOff.length > 0 ? [`Off until you remove their "enabled": false: ${switchedOff.join(', ')}`] : [];
  return { definition, notes: off };
}
