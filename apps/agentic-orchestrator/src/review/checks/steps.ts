export type Tool = 'eslint' | 'biome' | 'tsc' | 'vitest' | 'jest' | 'node-test' | 'c8' | 'node-audit' | 'plain';

/** One command of a check. For a tool that we know, we add the flags that make it report in detail. */
export interface Step {
  command: string;
  tool: Tool;
  sarif?: string | undefined;
  lcov?: string | undefined;
}

export type Scripts = Readonly<Record<string, unknown>>;

/** Shell that is more than a list of commands joined by `&&`, and so is run as it stands. */
const INTRICATE = /[|;<>`$()#\n]|(?<!&)&(?!&)|(^|&&)\s*(cd|export|source|set|\.)\s/;
const QUOTED = /'[^']*'|"[^"]*"/g;
const RUNS_SCRIPT = /^(?:npm|pnpm|yarn)(?: run(?:-script)?)?(?: -s| --silent)? ([\w:.-]+)$/;
const LAUNCHER = /^(\w+=\S*|cross-env|npx|pnpm|yarn|exec|node|--[\w-]+)$/;
const KNOWN = /(?:^|\/)(eslint|biome|tsc|vitest|jest)(?:\.m?js)?$/;
/** Under a loader, Node's coverage is of the compiled lines. */
const NODE_TEST = /^(?!.*--(import|loader|require|test-reporter))(\w+=\S* )*node( --[\w=-]+)* --test( |$)/;
/** c8 or nyc around a runner, unless it names a folder of its own. */
const COVERS = /^(?!.* (-o|--reports?-dir|--temp-dir))(\w+=\S* )*(c8|nyc) (?!report|check-coverage|instrument|merge)/;
const NODE_AUDIT = /^(npm|pnpm|yarn) audit\b/;

function toolOf(command: string): Tool {
  if (NODE_AUDIT.test(command)) return 'node-audit';
  if (NODE_TEST.test(command)) return 'node-test';
  if (COVERS.test(command)) return 'c8';
  const program = command.split(/\s+/).find((word) => !LAUNCHER.test(word)) ?? '';
  return (KNOWN.exec(program)?.[1] as Tool | undefined) ?? 'plain';
}

/** A package script with its `pre` and `post` scripts. */
export function scriptSteps(name: string, scripts: Scripts, callers: readonly string[] = []): Step[] {
  return [`pre${name}`, name, `post${name}`].flatMap((part) => {
    const line = scripts[part];
    return typeof line === 'string' ? stepsOf(line, scripts, [...callers, name]) : [];
  });
}

/** The commands in a line of shell, with calls of other package scripts spelt out. */
export function stepsOf(line: string, scripts: Scripts, callers: readonly string[] = []): Step[] {
  const hidesOperator = line.match(QUOTED)?.some((text) => text.includes('&&'));
  if (hidesOperator || INTRICATE.test(line.replace(QUOTED, ''))) return [{ command: line, tool: 'plain' }];
  const commands = line.split('&&').map((part) => part.trim());
  return commands.filter(Boolean).flatMap((command) => {
    const script = RUNS_SCRIPT.exec(command)?.[1];
    const isScript = script && Object.hasOwn(scripts, script) && !callers.includes(script) && !NODE_AUDIT.test(command);
    return isScript ? scriptSteps(script, scripts, callers) : [{ command, tool: toolOf(command) }];
  });
}
