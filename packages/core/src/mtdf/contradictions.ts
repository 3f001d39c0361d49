import type { Finding } from '../validation/index.ts';
import { parameterFaults, type Report } from './parameter-faults.ts';
import type { Definition, Subcommand } from './schema.ts';
import { snakeCase } from './tool-name.ts';

type Path = Finding['path'];

function levelFaults({ name, synchronous, force_synchronous: forced }: Definition | Subcommand, report: Report): void {
  if (snakeCase(name) === '') {
    report('name', `No tool name can be made of "${name}".`, 'Use Latin letters or digits; "words" may hold any text.');
  }
  if (synchronous !== undefined && forced !== undefined && synchronous !== forced) {
    report('force_synchronous', '"force_synchronous" contradicts "synchronous".', 'Keep one of them.');
  }
}

function subcommandFaults(subcommand: Subcommand, report: Report): void {
  if (subcommand.read_only && subcommand.destructive) {
    report('destructive', 'It cannot be both read-only and destructive.', 'Keep one.');
  }
  if (subcommand.end_of_options && subcommand.positional_args_first) {
    const cause = 'The options would follow "--" and be read as positionals.';
    report('end_of_options', cause, 'Remove "end_of_options" or "positional_args_first".');
  }
}

/** What is wrong with a definition whose every field is valid by itself. */
export function contradictionsIn(definition: Definition): Finding[] {
  const findings: Finding[] = [];
  const at =
    (path: Path, ...below: Path): Report =>
    (key, cause, suggestion) =>
      findings.push({ path: [...path, ...below, key], cause, suggestion });

  const checkParameters = (subcommand: Subcommand, path: Path): void => {
    const earlier = { names: new Set<string>(), hasInput: false };
    for (const list of ['options', 'positional_args'] as const) {
      subcommand[list]?.forEach((parameter, index) => {
        parameterFaults(parameter, list === 'options', earlier, at(path, list, index));
        earlier.names.add(parameter.name);
        if (parameter.stdin) earlier.hasInput = true;
      });
    }
  };
  const checkLevel = (level: Definition | Subcommand, path: Path): void => {
    levelFaults(level, at(path));
    level.subcommand?.forEach((child, index) => {
      const childPath = [...path, 'subcommand', index];
      subcommandFaults(child, at(childPath));
      checkParameters(child, childPath);
      checkLevel(child, childPath);
    });
  };
  checkLevel(definition, []);
  return findings;
}
