import { reportError } from '../logs/report-error.ts';
import type { ReviewOutput } from '../review/review-output.ts';
import type { Observer, RunEvent } from '../run/events.ts';
import type { Run } from '../run/run.ts';
import { fromAnalysis, fromFailure, fromLastReview, fromSetback, fromVulnerabilities } from './causes.ts';
import { EscalationThread } from './escalation-thread.ts';
import { type Escalation, headingOf } from './rules.ts';

/** What an earlier call may have saved and not lived to raise. A review comes first, as it covers its checks. */
function fromJournal(run: Run): Escalation[] {
  const analysis = run.saved('analysis');
  const reviews = ['review:', 'measured:'].flatMap((kind) =>
    [...run.record.results].flatMap(([name, result]) => (name.startsWith(kind) ? (result as ReviewOutput) : [])),
  );
  return [
    ...(analysis ? fromAnalysis(analysis, run.situation.issue.author) : []),
    ...reviews.flatMap((review) => fromVulnerabilities(review, run.brief.issue.number)),
  ];
}

/**
 * Tells people what the agents must not settle alone. Each escalation comes before the write to GitHub by which a
 * later call would take its step as done. A dry run only says what it would have sent.
 */
export function escalations(run: Run): Observer {
  const { brief, session, situation } = run;
  const thread = new EscalationThread(run, situation);
  let lastReview: ReviewOutput | undefined;

  function afterLastReview(): Escalation[] {
    const review = lastReview;
    lastReview = undefined;
    return review ? fromLastReview(review) : [];
  }

  function calledFor(event: RunEvent): Escalation[] {
    switch (event.type) {
      case 'analysed':
        return fromAnalysis(event.analysis, situation.issue.author);
      case 'measured':
      case 'reviewed':
        return fromVulnerabilities(event.review, brief.issue.number);
      case 'step-started':
        return event.agent === 'pr' ? afterLastReview() : [];
      case 'setback':
        return [fromSetback(event.setback)];
      case 'ended':
        return [
          ...(session.dryRun || session.signal.aborted ? [] : fromJournal(run)),
          ...(event.failure ? fromFailure(event.failure, brief.pull ? brief.startCommit : 'first') : afterLastReview()),
        ];
      default:
        return [];
    }
  }

  async function respondTo(event: RunEvent): Promise<void> {
    const target = event.type === 'setback' ? await thread.ofPull(event.setback.pull) : thread;
    for (const escalation of calledFor(event)) {
      const message = `A real run would escalate. ${headingOf(escalation.rule)}.`;
      await (session.dryRun ? run.emit({ type: 'log', level: 'warning', message }) : target.raise(escalation));
    }
    if (event.type === 'ended' && !session.dryRun && !session.signal.aborted) await thread.deliverOwed();
  }

  return async (event) => {
    if (event.type === 'reviewed') lastReview = event.review;
    try {
      await respondTo(event);
    } catch (error) {
      // What has already failed keeps its own cause, and the other observers must still hear of it.
      if (event.type !== 'setback' && !(event.type === 'ended' && event.failure)) throw error;
      await run.emit({ type: 'log', level: 'warning', message: 'An escalation could not be completed on GitHub.' });
      await reportError(error, { issue: brief.issue.number });
    }
  };
}
