import { isDeepStrictEqual } from 'node:util';
import { ValidationError } from '@troika-mcp/core/validation';
import type { IssueText } from '../agents/issue/issue-text.ts';
import type { RunRecord } from '../journal/journal.ts';
import { RESUMABLE } from '../journal/tables.ts';
import type { Brief } from './brief.ts';
import type { Change, Results } from './results.ts';

export interface RunRequest {
  issue: number;
  /** These two stand in for the text on GitHub. */
  title?: string | undefined;
  body?: string | undefined;
  priority?: string | undefined;
  base?: string | undefined;
  branch?: string | undefined;
  dryRun?: boolean | undefined;
  /** Drops an unfinished run, and does not stop at an earlier pull request. */
  restart?: boolean | undefined;
  /** Whether an edit on GitHub may replace the text of a run that is at rest and has no code yet. */
  rereads?: boolean | undefined;
}

export const isUnfinished = (run: RunRecord<Brief> | undefined): run is RunRecord<Brief> =>
  run !== undefined && RESUMABLE.includes(run.state);

export const hasCode = (run: RunRecord<Brief>): boolean => run.agents.has('codegen');

function asksTheSame(last: RunRecord<Brief>, request: RunRequest, text: IssueText): boolean {
  const frozen = last.brief.issue;
  const awaitsAnswers = (last.results.get('analysis') as Results['analysis'] | undefined)?.ai_executable === false;
  const isAtRest = last.state === 'paused' && !hasCode(last);
  const neverBegan = last.state === 'stopped' && last.results.size === 0;
  if (awaitsAnswers || neverBegan || (request.rereads && isAtRest)) return isDeepStrictEqual(frozen, text);
  const isSame = (part: 'title' | 'body'): boolean => request[part] === undefined || text[part] === frozen[part];
  return isSame('title') && isSame('body');
}

/** `head` is the tip of the issue's open pull request, if it has one. */
export function canResume(
  last: RunRecord<Brief>,
  request: RunRequest,
  text: IssueText,
  head: string | undefined,
): boolean {
  const { brief, results } = last;
  if (request.restart || brief.purpose === 'inspect' || (request.base ?? brief.base) !== brief.base) return false;
  const ours = [brief.pull && brief.startCommit, (results.get('change') as Change | undefined)?.commit];
  const isInStep = head === undefined ? !brief.pull && !results.has('pull') : ours.includes(head);
  return isInStep && asksTheSame(last, request, text);
}

export function requireSame(what: string, asked: string | undefined, actual: string, pull: number): void {
  if (asked === undefined || asked === actual) return;
  throw new ValidationError(
    `The issue's pull request #${pull} has the ${what} ${actual}, not ${asked}.`,
    'Close it first.',
  );
}
