import {
  type Definition,
  MOST_VALUES,
  type Parameter,
  type Subcommand,
  snakeCase,
  toolName,
} from '@troika-mcp/core/mtdf';
import { JSON_FILE_LIMIT } from '@troika-mcp/core/validation';
import type { Doubts } from '../doubts.ts';
import type { CommandTree } from '../explore.ts';
import type { HelpPage } from '../help/page.ts';
import { bareName, type Form, type Operand } from '../help/usage.ts';
import { Names } from './names.ts';
import { FREE_ARGS, parametersOf } from './parameters.ts';
import { summaryOf } from './summary.ts';

/** A wrong guess here costs one more approval, whereas a wrong `read_only` would skip one. That is never guessed. */
const DESTRUCTIVE =
  /(?:^|_)(?:rm|rmi|rmdir|remove|del|delete|destroy|drop|prune|purge|clean|clear|reset|uninstall|kill|wipe|erase|forget|shred|truncate)(?:_|$)/;
const COMMAND_OPERAND = /^(?:sub-?)?(?:command|cmd)s?$/;

type Body = Pick<Subcommand, 'options' | 'positional_args' | 'subcommand' | 'destructive'>;

/** The forms in which a command that has subcommands does something by itself. */
function formsWithoutSubcommand({ forms, library }: HelpPage): Form[] {
  if (library === 'argparse') return [];
  const isCommand = ({ placeholder }: Operand): boolean => COMMAND_OPERAND.test(bareName(placeholder));
  return forms.flatMap((form) => {
    const at = form.operands.findIndex(isCommand);
    if (at === -1) return form;
    // Only clap means it when it shows a lone subcommand as optional.
    const needsCommand = form.operands[at]?.isRequired || (at === 0 && library !== 'clap');
    return needsCommand ? [] : { ...form, operands: form.operands.slice(0, at) };
  });
}

/** As in `cache add <package>` and `cache clean`, which no one list of positionals can express. */
function startWithKeywords(forms: Form[]): boolean {
  const firstWords = forms.map(({ operands: [first] }) => (first?.isRequired ? first.placeholder : ''));
  return new Set(firstWords.filter((word) => /^[a-z-]+$/.test(word))).size > 1;
}

/** Options that all the children have are written once, on the parent. */
function withSharedOptions(children: Subcommand[]): Body {
  const keysOf = (child: Subcommand): string[] => (child.options ?? []).map((option) => JSON.stringify(option));
  const [first, ...others] = children.map((child) => new Set(keysOf(child)));
  const isShared = (option: Parameter): boolean => others.every((keys) => keys.has(JSON.stringify(option)));
  const shared = first && others.length > 0 ? (children[0]?.options ?? []).filter(isShared) : [];
  const names = new Set(shared.map((option) => option.name));
  return {
    options: shared,
    subcommand: children.map((child) => ({ ...child, options: child.options?.filter(({ name }) => !names.has(name)) })),
  };
}

/** Of the bytes or of the values that a file may hold, whichever is more. */
function shareOfFile(parameters: Parameter[]): number {
  let values = 0;
  const text = JSON.stringify(parameters, (_key, value) => {
    if (value !== undefined) values++;
    return value;
  });
  return Math.max(Buffer.byteLength(text) / JSON_FILE_LIMIT, values / MOST_VALUES);
}

class Drafter {
  readonly #name: string;
  readonly #doubts: Doubts;
  readonly #toolNames = new Names();
  /** The share of a file that parameters may take; the rest is for names, descriptions and layout. */
  #shareLeft = 0.5;

  constructor(name: string, doubts: Doubts) {
    this.#name = name;
    this.#doubts = doubts;
  }

  /** `names` are those of the levels down to and including this one. */
  bodyOf(tree: CommandTree, names: string[]): Body {
    const { page, children, description } = tree;
    if (!page || children.length === 0) return this.#leaf(tree, page?.forms ?? []);
    const ownForms = formsWithoutSubcommand(page);
    const own = ownForms.length > 0 && { name: 'default', description: summaryOf(description) };
    if (!own && names.length === 0 && page.flags.some(({ takes }) => takes !== 'nothing')) {
      this.#doubts.add('leading', `those of ${this.#name} itself`);
    }
    return withSharedOptions([
      ...(own ? [{ ...own, ...this.#leaf(tree, ownForms) }] : []),
      ...children.map((child) => this.#subcommand(child, names)),
    ]);
  }

  #subcommand(tree: CommandTree, parents: string[]): Subcommand {
    const word = tree.path.at(-1) as string;
    // In a name, "default" stands for no word and "_" for a space.
    const wanted = word === 'default' ? 'default_' : word;
    const name = this.#toolNames.claim(wanted, (each) => toolName(this.#name, [...parents, each]));
    return {
      name,
      description: summaryOf(tree.description || (tree.page?.description ?? '')),
      ...((name !== word || word.includes('_')) && { words: [word] }),
      ...this.bodyOf(tree, [...parents, name]),
    };
  }

  #leaf({ page, path }: CommandTree, shown: Form[]): Body {
    const forms = startWithKeywords(shown) ? [] : shown;
    const subject = path.join(' ') || this.#name;
    const isDestructive = DESTRUCTIVE.test(snakeCase(subject));
    if (isDestructive) this.#doubts.add('destructive', subject);
    const marks = isDestructive ? { destructive: true } : {};
    if (!page) return { ...marks, positional_args: [FREE_ARGS] };

    const { options, positionals } = parametersOf(page, forms, this.#doubts);
    const share = shareOfFile([...options, ...positionals]);
    if (share > this.#shareLeft) {
      this.#doubts.add('limit', subject);
      return { ...marks, positional_args: [FREE_ARGS] };
    }
    this.#shareLeft -= share;
    if (forms.filter((form) => form.operands.length > 0).length > 1) this.#doubts.add('forms', subject);
    // With no usage or no list of options, the help has not told all that the command takes.
    const isPartial = forms.length === 0 || (page.flags.length === 0 && path.length === 0);
    const needsArgs = isPartial && !positionals.some(({ name }) => name === FREE_ARGS.name);
    return { ...marks, options, positional_args: needsArgs ? [...positionals, FREE_ARGS] : positionals };
  }
}

export function draftDefinition(name: string, command: string, tree: CommandTree, doubts: Doubts): Definition {
  const description = summaryOf(tree.description) || `Run ${command}`;
  const body = new Drafter(name, doubts).bodyOf(tree, []);
  // Only a subcommand can hold parameters. Its empty `words` keep the server from inferring one from the name.
  const isPlainList = body.subcommand && !body.options?.length;
  const subcommand = isPlainList ? body.subcommand : [{ name: 'default', description, words: [], ...body }];
  return { name, description, command, subcommand };
}
