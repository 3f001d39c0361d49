import { plural } from '@troika-mcp/core/jobs';
import type { AgentName } from '../agents/agent.ts';
import { priorityName } from '../agents/issue/label-set.ts';
import { headingOf } from '../escalation/rules.ts';
import type { Observer, RunEvent } from '../run/events.ts';
import type { Run } from '../run/run.ts';
import { inertLine } from '../text/inert-text.ts';
import type { Room } from './room.ts';

/** Wakes those who wait for mentions only. */
const EVERYONE = '@all ';

const ENDINGS: Record<string, string> = {
  published: 'is ready for review',
  needs_answers: 'waits for answers on the issue',
  unchanged: 'needed no change',
  inspected: 'is left as it was',
  deployed: 'is deployed',
};

function ending({ state, failure }: Extract<RunEvent, { type: 'ended' }>, run: Run, passed?: boolean): string {
  if (failure) return `has stopped (${failure.code})`;
  const pull = run.saved('pull')?.url ?? run.situation.pull?.url;
  const verdict = state === 'published' && passed === false ? 'is a draft that does not pass' : ENDINGS[state];
  return `${verdict ?? 'has done what was asked, and waits to be run again'}${pull ? `: ${pull}` : ''}`;
}

/** Other agents read these, so they hold our own words and figures, and none of an issue's or a model's sentences. */
function textOf(event: RunEvent, run: Run, passed: boolean | undefined): string | undefined {
  switch (event.type) {
    case 'step-started':
      return `started: ${inertLine(event.step)}`;
    case 'step-ended': {
      const tasks = event.agent === 'coordinator' && !event.failure && run.saved('plan');
      return tasks ? `is planned as ${plural(tasks.length, 'task')}` : undefined;
    }
    case 'task':
      return event.state === 'merged' ? `task ${inertLine(event.id)} is done` : undefined;
    case 'analysed':
      return `is ${priorityName(event.analysis.priority)}, with ${event.analysis.impact} impact`;
    case 'reviewed':
      return `scores ${event.review.quality_score}/100, ${event.review.passed ? 'passed' : 'not passing'}`;
    case 'escalated':
      return `is escalated. ${headingOf(event.rule)}. ${event.url}`;
    case 'ended':
      return ending(event, run, passed);
    default:
      return undefined;
  }
}

const SPEAKERS: Partial<Record<RunEvent['type'], AgentName>> = {
  analysed: 'issue',
  task: 'codegen',
  reviewed: 'review',
};

export function roomPosts(room: Room): Observer {
  let passed: boolean | undefined;
  return (event, run) => {
    if (event.type === 'reviewed') passed = event.review.passed;
    const text = textOf(event, run, passed);
    if (!text) return;
    const { target, dryRun } = run.session;
    const repository = `${target.repository.owner}/${target.repository.repo}`;
    const issue = run.brief.issue.number;
    const isNews = event.type === 'escalated' || event.type === 'ended';
    room.post({
      agent: ('agent' in event && event.agent) || SPEAKERS[event.type] || 'coordinator',
      message: `${isNews ? EVERYONE : ''}${repository}#${issue}${dryRun ? ' (dry run)' : ''} ${text}`,
      metadata: {
        ...{ repository, issue, run: run.record.id, event: event.type },
        ...(event.type === 'escalated' && { rule: event.rule }),
        ...(event.type === 'ended' && { state: event.state, passed, code: event.failure?.code }),
      },
    });
  };
}
