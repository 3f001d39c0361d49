import { placeOf } from './place.ts';
import type { Finding, Gate, ReviewOutput } from './review-output.ts';

const MOST_ISSUES = 50;

function formatIssue({ severity, file, line, message, rule }: Finding): string {
  const place = file && `${placeOf({ file, line })} `;
  return `${severity} ${place}[${rule}] ${message.replaceAll('\n', '\n    ')}`;
}

/** A review as plain text, for a terminal or for the model that must repair the work. */
export function formatReview(review: ReviewOutput): string {
  const reasons: Record<string, string | undefined> = review.not_measured;
  const formatGate = ({ name, value, requirement, passed }: Gate): string =>
    `${name.padEnd(25)} ${passed === null ? `not measured: ${reasons[name]}` : `${value} (${passed ? 'met' : 'NOT MET'}: ${requirement})`}`;
  const more = review.issues.length - MOST_ISSUES;
  const sections = {
    Gates: review.gates.map(formatGate),
    Checks: review.checks.map(
      ({ name, status, summary }) => `${name.padEnd(10)} ${status.replace('_', ' ')}: ${summary}`,
    ),
    Findings: [...review.issues.slice(0, MOST_ISSUES).map(formatIssue), ...(more > 0 ? [`and ${more} more`] : [])],
    Next: review.recommendations,
  };
  const shown = Object.entries(sections).filter(([, lines]) => lines.length > 0);
  return [
    `Review ${review.passed ? 'passed' : 'did not pass'}: ${review.quality_score}/100`,
    ...shown.map(([title, lines]) => [title, ...lines].join('\n  ')),
  ].join('\n\n');
}
