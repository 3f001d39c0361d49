import type { Observer, RunEvent } from '../run/events.ts';
import { type Fields, log } from './log.ts';
import type { Level } from './threshold.ts';

/** A log may be as public as a workflow's, so it holds a review's figures and none of its findings. */
function recordOf(event: RunEvent, stepMs: number): [Level, Fields] {
  switch (event.type) {
    case 'step-started':
      return ['info', { agent: event.agent, step: event.step }];
    case 'step-ended': {
      const { agent, step, failure } = event;
      return [failure ? 'warning' : 'info', { agent, step, duration_ms: stepMs, code: failure?.code }];
    }
    case 'log':
      return [event.level === 'info' ? 'debug' : event.level, { agent: event.agent, message: event.message }];
    case 'task':
      return ['info', { task: event.id, state: event.state }];
    case 'analysed': {
      const { priority, impact, ai_executable } = event.analysis;
      return ['info', { priority, impact, ai_executable }];
    }
    case 'measured':
    case 'reviewed': {
      const { passed, quality_score, issues } = event.review;
      return ['info', { passed, quality_score, findings: issues.length }];
    }
    case 'setback': {
      const { id, pull, isRestored } = event.setback;
      return [event.setback.isEarlier ? 'debug' : 'warning', { deployment: id, pull, restored: isRestored }];
    }
    case 'escalated':
      return ['warning', { rule: event.rule, url: event.url }];
    case 'ended':
      return [event.failure ? 'warning' : 'info', { state: event.state, code: event.failure?.code }];
  }
}

export function runLog(): Observer {
  let startedAt = 0;
  return (event, { session, brief, record }) => {
    if (event.type === 'step-started') startedAt = performance.now();
    const [level, fields] = recordOf(event, Math.round(performance.now() - startedAt));
    log(level, event.type, { repository: session.target.key, issue: brief.issue.number, run: record.id, ...fields });
  };
}
