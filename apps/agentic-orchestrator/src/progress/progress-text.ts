import { plural } from '@troika-mcp/core/jobs';
import { messageOf } from '@troika-mcp/core/validation';
import { AGENTS, type AgentName } from '../agents/agent.ts';
import { criticalPath, type Task } from '../agents/coordinator/dag.ts';
import { priorityName } from '../agents/issue/label-set.ts';
import { savedReview } from '../pipeline/review.ts';
import type { Failure } from '../run/events.ts';
import type { Run } from '../run/run.ts';
import { bullets, codeSpan, inertMarkdown, paragraphs } from '../text/inert-text.ts';
import { planGraph } from './plan-graph.ts';

/** What the journal does not tell: what is under way, and what has just gone wrong. */
export interface Activity {
  agent?: AgentName | undefined;
  tasks: Set<string>;
  failure?: Failure | undefined;
}

/** Other failures may name local paths, or hold the output of a command. */
const FIT_TO_SHOW = /^(?:MODEL_\w+|\w+_BUDGET|BRANCH_\w+|GITHUB_ERROR|NO_CHANGE|NO_CODE|PROTECTED_PATH|CANCELLED)$/;

function headline(run: Run, { failure }: Activity): string {
  if (failure) {
    const cause = FIT_TO_SHOW.test(failure.code) ? inertMarkdown(messageOf(failure.error)) : "See the run's result.";
    return `**Stopped** (${codeSpan(failure.code)}). ${cause} Finished work is kept.`;
  }
  const { state } = run.record;
  if (state === 'needs_answers') return '**Waiting for answers.** Reply below or edit the issue, then run again.';
  if (state === 'published' || state === 'unchanged') return '**Waiting for a person to review the pull request.**';
  return state === 'running' ? '**Working on it.**' : '**Waiting to be run again.**';
}

function agentLines(run: Run, activity: Activity): string[] {
  const [analysis, tasks, change] = [run.saved('analysis'), run.saved('plan'), run.saved('change')];
  const review = change && savedReview(run, change);
  const pull = run.saved('pull')?.number ?? run.brief.pull;
  const results: Partial<Record<AgentName, string | undefined>> = {
    issue: analysis && `${priorityName(analysis.priority)}, ${analysis.impact} impact`,
    coordinator: tasks && plural(tasks.length, 'task'),
    codegen: change && (change.round > 0 ? `written, after ${plural(change.round, 'repair')}` : 'written'),
    review: review && `${review.quality_score}/100, ${review.passed ? 'passed' : 'not passing'}`,
    pr: pull ? `#${pull}` : undefined,
  };
  return (Object.entries(results) as [AgentName, string | undefined][]).flatMap(([agent, result]) => {
    if (agent === 'issue' && run.brief.purpose === 'revise') return [];
    const hasFailed = agent === 'review' && review?.passed === false;
    const icon = agent === activity.agent ? (activity.failure ? '❌' : '🔄') : hasFailed ? '❌' : result ? '✅' : '⬜';
    return `${icon} ${AGENTS[agent].title}${result ? `: ${result}` : ''}`;
  });
}

function planSection(run: Run, activity: Activity, tasks: Task[]): string {
  const merged = new Set(run.saved('merged:0')?.summaries.map(([id]) => id));
  const iconOf = ({ id }: Task): string => (activity.tasks.has(id) ? '🔄' : merged.has(id) ? '✅' : '⬜');
  const estimate = `The model estimates ${Number(criticalPath(tasks).hours.toFixed(1))} h for a developer.`;
  return paragraphs('#### Plan', planGraph(tasks, iconOf), run.brief.purpose === 'implement' && estimate);
}

export function progressText(run: Run, activity: Activity): string {
  const tasks = run.saved('plan');
  const questions = run.saved('analysis')?.questions ?? [];
  return paragraphs(
    '### agentic-orchestrator',
    headline(run, activity),
    questions.length > 0 && bullets(questions.map((question) => inertMarkdown(question))),
    questions.length > 0 && '#### Progress',
    bullets(agentLines(run, activity)),
    tasks && planSection(run, activity, tasks),
  );
}
