import { availableParallelism } from 'node:os';
import { Readable } from 'node:stream';
import type { Doubts } from './doubts.ts';
import { type HelpPage, readHelp } from './help/page.ts';
import type { Ask } from './help-runner.ts';

export const MOST_COMMANDS = 400;
const TOTAL_SECONDS = 120;
const AT_ONCE = Math.min(8, 2 * availableParallelism());
/** They serve a person at a terminal. */
const OF_NO_USE = /^(?:help|completions?)$/;

/** A command with its help, if that was read, and its subcommands. */
export interface CommandTree {
  /** The subcommand words that lead here. */
  path: string[];
  description: string;
  page: HelpPage | undefined;
  children: CommandTree[];
}

export interface Search {
  command: readonly string[];
  ask: Ask;
  depth: number;
  /** The flag to ask subcommands with even where no way is known to be safe. */
  forcedFlag: string | undefined;
  doubts: Doubts;
}

/** A subcommand to ask for help. */
interface Visit {
  tree: CommandTree;
  parentText: string;
  /** The word `help`, or a flag. Without one, asking is not safe. */
  request: string | undefined;
}

/** Follows the subcommands that each help lists, a level at a time, so that a limit cuts off the deepest first. */
export async function explore(page: HelpPage, text: string, search: Search): Promise<CommandTree> {
  const { command, ask, depth, forcedFlag, doubts } = search;
  const deadline = Date.now() + TOTAL_SECONDS * 1000;
  let room = MOST_COMMANDS;

  const visit = async ({ tree, parentText, request }: Visit): Promise<Visit | undefined> => {
    const { path } = tree;
    if (request === undefined || path.length > depth || Date.now() > deadline) {
      doubts.add(request === undefined ? 'unasked' : 'limit', path.join(' '));
      return undefined;
    }
    const words = request === 'help' ? ['help', ...path] : [...path, ...request.split(' ')];
    const answer = await ask([...command, ...words]);
    // A program that repeats its parent's help would be followed for ever.
    tree.page = answer.text === parentText ? undefined : readHelp(answer.text, [...command, ...path]);
    const next = request === 'help' ? request : (forcedFlag ?? tree.page?.request);
    if (tree.page) return { tree, parentText: answer.text, request: next };
    doubts.add('unreadable', path.join(' ') + (answer.failure ? ` (${answer.failure})` : ''));
    return undefined;
  };

  const childrenOf = (parent: Visit | undefined): Visit[] =>
    parent?.tree.page?.subcommands.flatMap(({ word, description }) => {
      const tree: CommandTree = { path: [...parent.tree.path, word], description, page: undefined, children: [] };
      if (OF_NO_USE.test(word)) return [];
      if (room-- <= 0) {
        doubts.add('omitted', tree.path.join(' '));
        return [];
      }
      parent.tree.children.push(tree);
      return { ...parent, tree };
    }) ?? [];

  const root: CommandTree = { path: [], description: page.description, page, children: [] };
  let level = childrenOf({ tree: root, parentText: text, request: forcedFlag ?? page.request });
  while (level.length > 0) {
    const visited: (Visit | undefined)[] = await Readable.from(level).map(visit, { concurrency: AT_ONCE }).toArray();
    level = visited.flatMap(childrenOf);
  }
  return root;
}
