import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { TroikaError } from '../validation/index.ts';

function isRunnable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

const namesAPath = (program: string): boolean => /[\\/]/.test(program);
const searchPath = (env: NodeJS.ProcessEnv): string[] => (env.PATH ?? env.Path ?? '/usr/bin:/bin').split(delimiter);

/** The file that would run for `program`, if there is one. */
export function findProgram(program: string, cwd: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const endings = process.platform === 'win32' ? ['', ...(env.PATHEXT ?? '.EXE;.CMD;.BAT').split(';')] : [''];
  for (const folder of namesAPath(program) ? [''] : searchPath(env)) {
    const path = resolve(cwd, folder, program);
    const ending = endings.find((candidate) => isRunnable(path + candidate));
    if (ending !== undefined) return path + ending;
  }
  return undefined;
}

export function programNotFound(program: string, cwd: string, env: NodeJS.ProcessEnv): TroikaError {
  const failure = (cause: string, next: string): TroikaError =>
    new TroikaError('PROGRAM_NOT_FOUND', `The program "${program}" ${cause}.`, { next });
  if (!namesAPath(program)) {
    const cause = `was not found on PATH. Looked in: ${searchPath(env).join(', ')}`;
    return failure(cause, "Install it, or add its folder to PATH in the server's configuration.");
  }
  const path = resolve(cwd, program);
  return statSync(path, { throwIfNoEntry: false })
    ? failure(`at ${path} is not executable`, 'Give it permission to run (chmod +x).')
    : failure(`was not found. Looked for: ${path}`, 'Check the working directory.');
}
