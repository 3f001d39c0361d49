import { type Context, createContext, Script } from 'node:vm';
import { errnoOf, ValidationError } from './errors.ts';

const MATCH_TIME_LIMIT_MS = 1000;

let caller: { script: Script; context: Context } | undefined;

/** Runs a match on a caller's input. Only `vm` can stop a regular expression that backtracks without end. */
export function withinTimeLimit<Result>(parameter: string, match: () => Result): Result {
  caller ??= { script: new Script('match()'), context: createContext() };
  caller.context.match = match;
  try {
    return caller.script.runInContext(caller.context, { timeout: MATCH_TIME_LIMIT_MS });
  } catch (error) {
    if (errnoOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new ValidationError(`Matching "${parameter}" takes too long.`, 'Use a simpler one.');
  } finally {
    caller.context.match = undefined;
  }
}
