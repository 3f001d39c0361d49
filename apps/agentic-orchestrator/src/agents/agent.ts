import type { GitHub } from '../github/github.ts';
import type { Model } from '../model/model.ts';
import type { Config } from '../settings/config.ts';

/** What an agent may do follows from what it is handed beside the base, not from this table. */
export const AGENTS = {
  issue: { title: 'IssueAgent', authority: 'execute' },
  coordinator: { title: 'CoordinatorAgent', authority: 'decide' },
  codegen: { title: 'CodeGenAgent', authority: 'execute' },
  review: { title: 'ReviewAgent', authority: 'verify' },
  pr: { title: 'PRAgent', authority: 'execute' },
  deployment: { title: 'DeploymentAgent', authority: 'execute' },
} as const;

export type AgentName = keyof typeof AGENTS;
export type LogLevel = 'info' | 'warning' | 'error';

/** What every agent is given for one step. Nothing in it can change code or write to GitHub. */
export interface BaseAgent {
  readonly config: Config;
  /** Read-only. */
  readonly github: GitHub;
  /** The agent's own model, metered against the run's budget. */
  readonly model: Model;
  readonly signal: AbortSignal;
  log(level: LogLevel, message: string): void;
  /** Stored with the step in the journal. */
  recordMetric(name: string, value: number): void;
}
