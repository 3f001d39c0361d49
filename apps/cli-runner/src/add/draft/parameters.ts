import type { Parameter } from '@troika-mcp/core/mtdf';
import type { Doubts } from '../doubts.ts';
import type { Flag } from '../help/flags.ts';
import type { HelpPage } from '../help/page.ts';
import { bareName, type Form, type Operand } from '../help/usage.ts';
import { Names } from './names.ts';
import { summaryOf } from './summary.ts';
import { guessValue, typeFields } from './values.ts';

export const FREE_ARGS: Parameter = { name: 'args', type: 'array', description: 'Further words, one an item' };

/** Names that mean something else to the server. */
const RESERVED = ['args', 'working_directory', 'timeout_seconds', 'wait_for_previous', '__proto__'];

export interface Parameters {
  options: Parameter[];
  positionals: Parameter[];
}

/** A parameter whose name may still clash, and whose flag is always spelt out. */
type Draft = Parameter & { flag: string };

const described = (text: string): Pick<Parameter, 'description'> => (text ? { description: summaryOf(text) } : {});

/** The spellings that mean different things: the first long one, and its negation. */
function distinctSpellings({ spellings }: Flag): string[] {
  const main = spellings.find((each) => each.startsWith('--')) ?? spellings.find((each) => each.length > 2);
  const negation = spellings.filter((each) => main && each === `--no-${main.slice(2)}`);
  return main ? [main, ...negation] : spellings.slice(0, 1);
}

function draftsOf(flag: Flag, spelling: string, page: HelpPage, isRequired: boolean, doubts: Doubts): Draft[] {
  const name = spelling.replace(/^-+/, '').replace(/[^\w.-]/g, '') || 'option';
  const { placeholder, description, takes } = flag;
  const isTagged = page.library === 'yargs' && /\[(?:string|number|array|choices:)/.test(description);
  const isNegation = spelling.startsWith('--no-') && flag.spellings.includes(spelling.replace('no-', ''));
  if (isNegation || (takes === 'nothing' && !isTagged)) {
    const on: Draft = { name, type: 'boolean', flag: spelling, ...described(description) };
    const isOnByDefault = page.library === 'cobra' && /\(default\strue\)/.test(description);
    const off = { ...on, name: `no-${name}`, flag: `${spelling}=false`, description: `Turn off ${name}` };
    return isOnByDefault ? [on, off] : [on];
  }
  const guess = guessValue({ name, placeholder, description, library: page.library, isOperand: false });
  for (const doubt of guess.doubts) doubts.add(doubt, spelling);
  const valued: Draft = {
    name,
    ...typeFields(guess, guess.isRepeatable || takes === 'several'),
    flag: spelling,
    ...((flag.isJoined || takes === 'one-or-none') && { join: true }),
    ...(isRequired && { required: true }),
    ...described(description),
  };
  if (takes !== 'one-or-none') return [valued];
  return [valued, { name: `${name}-bare`, type: 'boolean', flag: spelling, description: `${name}, with no value` }];
}

function positionalOf(operand: Operand, page: HelpPage, doubts: Doubts): Parameter {
  const { placeholder, isRepeated, isRequired, isAfterDashes } = operand;
  const description = page.operandDescriptions.get(bareName(placeholder)) ?? '';
  const name = placeholder.startsWith('{') ? 'choice' : bareName(placeholder.replaceAll('|', ' or ')) || 'value';
  const rest = {
    ...(isRequired && { required: true }),
    ...(isAfterDashes && { flag: '--' }),
    ...described(description),
  };
  if ((isRepeated || isAfterDashes) && /^(?:args?|arguments?|command|cmd)$/.test(name))
    return { ...FREE_ARGS, ...rest };
  const guess = guessValue({ name, placeholder, description, library: page.library, isOperand: true });
  for (const doubt of guess.doubts) doubts.add(doubt, placeholder);
  return { name, ...typeFields(guess, isRepeated), ...rest };
}

/** The first form's operands, loosened so that they fit the other forms too where that can be done. */
function operandsOf(forms: Form[]): Operand[] {
  const { operands = [] } = forms.find((form) => form.operands.length > 0) ?? {};
  return operands.map((operand, at) => ({
    ...operand,
    isRequired: forms.every((form) => form.operands[at]?.isRequired),
    isRepeated: forms.some(({ operands: { [at]: other } }) => other?.isRepeated),
  }));
}

/** The parameters of a command that is called in one of these `forms`. */
export function parametersOf(page: HelpPage, forms: Form[], doubts: Doubts): Parameters {
  const names = new Names(RESERVED);
  const seen = new Set(['--help']);
  const options: Parameter[] = [];
  const lists: Parameter[] = [];
  for (const flag of page.flags) {
    const isRequired = forms.length > 0 && forms.every((form) => form.requiredFlags.includes(flag));
    for (const spelling of distinctSpellings(flag).filter((each) => !seen.has(each) && !/^-NUM/.test(each))) {
      seen.add(spelling);
      for (const draft of draftsOf(flag, spelling, page, isRequired, doubts)) {
        const name = names.claim(draft.name);
        const isImplied = draft.flag === (name.length === 1 ? `-${name}` : `--${name}`);
        // As a last positional, its flag is given once and it swallows no operand.
        if (flag.takes === 'several') lists.push({ ...draft, name });
        else options.push({ ...draft, name, flag: isImplied ? undefined : draft.flag });
      }
    }
  }

  const operands = operandsOf(forms).map((operand) => positionalOf(operand, page, doubts));
  const operandName = ({ name, type }: Parameter): string =>
    type === 'array' && seen.has(`--${name}`) ? `${name}s` : name;
  const last = operands.at(-1);
  const positionals = operands.map((each) =>
    each === last && each.name === 'args' && each.type === 'array'
      ? each
      : { ...each, name: names.claim(operandName(each)) },
  );
  const dashes = positionals.findIndex((each) => each.flag === '--');
  return { options, positionals: positionals.toSpliced(dashes === -1 ? positionals.length : dashes, 0, ...lists) };
}
