import { join } from 'node:path';
import type { AgentName, BaseAgent } from '../agents/agent.ts';
import type { Issue } from '../github/issues.ts';
import type { IssueLabels } from '../github/labels.ts';
import type { Pull } from '../github/pulls.ts';
import type { Journal, RunRecord, StepReport } from '../journal/journal.ts';
import type { RunState } from '../journal/tables.ts';
import { Model } from '../model/model.ts';
import { addTokens, NO_TOKENS, requireBudget, type TokenMeter } from '../model/tokens.ts';
import type { Config } from '../settings/config.ts';
import { requireKey, variable } from '../settings/environment.ts';
import type { Brief } from './brief.ts';
import type { Failure, Observer, RunEvent } from './events.ts';
import { failureOf } from './failure.ts';
import { commitIn, type Results } from './results.ts';
import type { Base, Session } from './session.ts';

/** How things stand on GitHub at the start of a call. Agents read the frozen brief instead. */
export interface Situation {
  issue: Issue;
  labels: IssueLabels;
  base: Base;
  pull: Pull | undefined;
}

/** The work on one issue, which may span many calls and processes. */
export class Run {
  readonly session: Session;
  readonly situation: Situation;
  readonly record: RunRecord<Brief>;
  readonly observers: Observer[] = [];
  readonly #journal: Journal<Brief>;

  constructor(session: Session, situation: Situation, journal: Journal<Brief>, record: RunRecord<Brief>) {
    this.session = session;
    this.situation = situation;
    this.record = record;
    this.#journal = journal;
  }

  get brief(): Brief {
    return this.record.brief;
  }

  get config(): Config {
    return this.situation.base.config;
  }

  get folder(): string {
    return join(this.session.folder, 'runs', this.record.id);
  }

  saved<Name extends keyof Results>(name: Name): Results[Name] | undefined {
    return this.record.results.get(name) as Results[Name] | undefined;
  }

  async save<Name extends keyof Results>(name: Name, result: Results[Name]): Promise<Results[Name]> {
    const commit = commitIn(name, result);
    if (commit) await this.session.commits?.keep(this.record.id, commit, this.brief.startCommit);
    await this.#journal.saveResult(this.record.id, name, result);
    this.record.results.set(name, result);
    return result;
  }

  /** Does `work` unless its result is in the journal. */
  async remember<Name extends keyof Results>(name: Name, work: () => Promise<Results[Name]>): Promise<Results[Name]> {
    return this.saved(name) ?? this.save(name, await work());
  }

  /** Sets an agent to work, and records its time, tokens and outcome. */
  async step<Result>(agent: AgentName, step: string, work: (agent: BaseAgent) => Promise<Result>): Promise<Result> {
    const { signal } = this.session;
    signal.throwIfAborted();
    const report: StepReport = { outcome: 'running', modelCalls: 0, tokens: NO_TOKENS, metrics: {} };
    const write = this.#journal.stepWriter(this.record.id, agent, step);
    await write(report);
    this.record.agents.add(agent);
    let failure: Failure | undefined;
    try {
      await this.emit({ type: 'step-started', agent, step });
      return await work(this.#equip(agent, report, write));
    } catch (error) {
      failure = failureOf(signal.aborted ? signal.reason : error);
      throw error;
    } finally {
      const outcome = !failure ? 'succeeded' : signal.aborted ? 'cancelled' : 'failed';
      await write({ ...report, outcome, error: failure && `${failure.code}: ${failure.message}` });
      await this.emit({ type: 'step-ended', agent, step, failure });
    }
  }

  async emit(event: RunEvent): Promise<void> {
    for (const observe of this.observers) await observe(event, this);
  }

  async end(state: RunState, failure?: Failure): Promise<void> {
    this.record.state = state;
    // Observers come first: a run that dies before they have done their part is taken up again.
    try {
      await this.emit({ type: 'ended', state, failure });
    } catch (error) {
      if (!failure) throw error;
    }
    await this.#journal.updateRun(this.record, failure && `${failure.code}: ${failure.message}`);
  }

  #equip(agent: AgentName, report: StepReport, write: (report: StepReport) => Promise<void>): BaseAgent {
    const { config, record } = this;
    const { github, signal, onPause } = this.session;
    const meter: TokenMeter = {
      requireBudget: () => requireBudget(record.tokens, config.limits.tokensPerRun),
      record(tokens) {
        record.tokens = addTokens(record.tokens, tokens);
        report.tokens = addTokens(report.tokens, tokens);
        report.modelCalls++;
        return write(report);
      },
    };
    let model: Model | undefined;
    return {
      config,
      signal,
      github: github.readOnly(),
      get model(): Model {
        if (agent === 'deployment') throw new Error('DeploymentAgent has no model.');
        const access = { apiKey: requireKey('ANTHROPIC_API_KEY'), baseUrl: variable('ANTHROPIC_BASE_URL') };
        model ??= new Model({ ...access, id: config.models[agent], meter, signal, onPause });
        return model;
      },
      log: (level, message) => void this.emit({ type: 'log', agent, level, message }).catch(() => {}),
      recordMetric: (name, value) => void Object.assign(report.metrics, { [name]: value }),
    };
  }
}
