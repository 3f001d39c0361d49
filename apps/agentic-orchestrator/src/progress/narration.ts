import { formatDuration } from '@troika-mcp/core/jobs';
import { clip } from '@troika-mcp/core/validation';
import { AGENTS } from '../agents/agent.ts';
import { headingOf } from '../escalation/rules.ts';
import type { Observer, RunEvent } from '../run/events.ts';
import { mask } from '../text/mask.ts';

const LINE_LIMIT = 300;

/** `isMilestone` lines are worth keeping on a screen; the others only say what is happening now. */
export type Say = (line: string, isMilestone?: boolean) => void;

export const logLine = (text: string): string => clip(mask(text).replace(/[\s\p{Cc}]+/gu, ' '), LINE_LIMIT);

/** Tells a job's log, or a terminal, what a run is doing. */
export function narration(say: Say): Observer {
  let startedAt = 0;
  const lineFor = (event: RunEvent): [string, boolean] | undefined => {
    const who = 'agent' in event && event.agent ? `${AGENTS[event.agent].title}: ` : '';
    switch (event.type) {
      case 'step-started':
        startedAt = performance.now();
        return [who + event.step, false];
      case 'step-ended': {
        const time = formatDuration(performance.now() - startedAt);
        return [
          `${who}${event.step} ${event.failure ? `stopped (${event.failure.code}) after` : 'done in'} ${time}`,
          true,
        ];
      }
      case 'log':
        return [who + event.message, event.level !== 'info'];
      case 'task':
        return [`${AGENTS.coordinator.title}: task ${event.id} ${event.state}`, event.state === 'merged'];
      case 'reviewed':
        return [
          `${AGENTS.review.title}: ${event.review.quality_score}/100, ${event.review.passed ? 'passed' : 'not passing'}`,
          true,
        ];
      case 'escalated':
        return [`escalated. ${headingOf(event.rule)}. ${event.url}`, true];
      default:
        return undefined;
    }
  };
  return (event, run) => {
    const [line, isMilestone] = lineFor(event) ?? [];
    if (line) say(logLine(`#${run.brief.issue.number} ${line}`), isMilestone);
  };
}
