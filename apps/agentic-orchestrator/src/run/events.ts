import type { AgentName, LogLevel } from '../agents/agent.ts';
import type { Analysis } from '../agents/issue/issue-agent.ts';
import type { Setback } from '../deployment/site.ts';
import type { Rule } from '../escalation/rules.ts';
import type { RunState } from '../journal/tables.ts';
import type { ReviewOutput } from '../review/review-output.ts';
import type { Run } from './run.ts';

/** `analysed` and `reviewed` come again when a run is resumed, so what they cause must recognise itself. */
export type RunEvent =
  | { type: 'step-started'; agent: AgentName; step: string }
  | { type: 'step-ended'; agent: AgentName; step: string; failure?: Failure | undefined }
  | { type: 'log'; agent?: AgentName | undefined; level: LogLevel; message: string }
  | { type: 'task'; id: string; state: 'started' | 'merged' }
  | { type: 'analysed'; analysis: Analysis }
  /** The checks alone have run. */
  | { type: 'measured'; review: ReviewOutput }
  | { type: 'reviewed'; review: ReviewOutput }
  | { type: 'setback'; setback: Setback }
  | { type: 'escalated'; rule: Rule; url: string }
  | { type: 'ended'; state: RunState; failure?: Failure | undefined };

export interface Failure {
  code: string;
  /** Masked. It may name local paths and hold command output, so it is not for GitHub. */
  message: string;
  error: unknown;
}

/** The run waits for an observer, and stops if it throws. One that must never fail a run catches its own errors. */
export type Observer = (event: RunEvent, run: Run) => Promise<void> | void;
