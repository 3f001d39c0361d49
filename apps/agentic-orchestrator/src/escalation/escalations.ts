import { reportError } from '../logs/report-error.ts';
import type { ReviewOutput } from '../review/review-output.ts';
import type { Observer, RunEvent } from '../run/events.ts';
import { failureOf } from '../run/failure.ts';
import type { Run } from '../run/run.ts';
import { fromAnalysis, fromFailure, fromLastReview, fromVulnerabilities } from './causes.ts';
import { EscalationThread } from './escalation-thread.ts';
import { type Escalation, headingOf } from './rules.ts';

async function reportUnsent(run: Run, error: unknown): Promise<void> {
  await run.emit({ type: 'log', level: 'warning', message: 'An escalation could not be completed on GitHub.' });
  await reportError(error, { issue: run.brief.issue.number });
}

/** For a failure that a run comes upon and goes on from, such as that of an interrupted deployment. */
export async function escalateAside(run: Run, error: Error): Promise<void> {
  for (const escalation of fromFailure(failureOf(error), run.brief.startCommit)) {
    await new EscalationThread(run).raise(escalation).catch((unsent: unknown) => reportUnsent(run, unsent));
  }
}

/** Tells people what the agents must not settle alone. A dry run only says what it would have sent. */
export function escalations(run: Run): Observer {
  const { brief, session, situation } = run;
  const thread = new EscalationThread(run);
  let lastReview: ReviewOutput | undefined;

  function calledFor(event: RunEvent): Escalation[] {
    switch (event.type) {
      case 'analysed':
        return fromAnalysis(event.analysis, situation.issue.author);
      case 'measured':
      case 'reviewed':
        return fromVulnerabilities(event.review, brief.issue.number);
      case 'ended':
        if (event.failure) return fromFailure(event.failure, brief.pull ? brief.startCommit : 'first');
        return lastReview ? fromLastReview(lastReview) : [];
      default:
        return [];
    }
  }

  async function respondTo(event: RunEvent): Promise<void> {
    for (const escalation of calledFor(event)) {
      const message = `A real run would escalate. ${headingOf(escalation.rule)}.`;
      await (session.dryRun ? run.emit({ type: 'log', level: 'warning', message }) : thread.raise(escalation));
    }
    if (event.type === 'ended' && !session.dryRun && !session.signal.aborted) await thread.deliverOwed();
  }

  return async (event) => {
    if (event.type === 'reviewed') lastReview = event.review;
    try {
      await respondTo(event);
    } catch (error) {
      // A run that has already failed keeps its own cause, and the other observers must still hear of its end.
      if (event.type !== 'ended' || !event.failure) throw error;
      await reportUnsent(run, error);
    }
  };
}
