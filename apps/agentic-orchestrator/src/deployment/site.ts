import type { BaseAgent } from '../agents/agent.ts';
import type { Session } from '../run/session.ts';
import type { Environment, EnvironmentName, Environments } from './environments.ts';

/** One environment, opened for one call. */
export interface Site {
  readonly session: Session;
  readonly name: EnvironmentName;
  readonly settings: Environment;
  readonly environments: Environments;
  /** The branch that it is deployed from, and its newest commit. */
  readonly branch: string;
  readonly tip: string;
}

/** A site in the hands of the agent. */
export interface Worksite extends Site, Pick<BaseAgent, 'log' | 'recordMetric'> {
  /** The id of the run in the journal. */
  readonly run: string;
  escalate(setback: Setback): Promise<void>;
}

/** A failed deployment, as people are told of it. */
export interface Setback {
  /** GitHub's number for the deployment. */
  id: number;
  /** Unknown only for a record that we did not make. */
  pull: number | undefined;
  summary: string;
  /** Whether a healthy version is serving. */
  isRestored: boolean;
  /** It was closed by an earlier call, which may have escalated it. */
  isEarlier?: true;
}

/** Why a commit is not serving. */
export interface Problem {
  /** Fit for GitHub. */
  reason: string;
  /** What a command printed, masked. It is only for the caller. */
  output?: string | undefined;
  /** The file or the page that has all of it. */
  log?: string | undefined;
}

export const short = (commit: string): string => commit.slice(0, 7);
