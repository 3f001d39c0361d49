import { BODY_LIMIT } from '../../github/comments.ts';
import { marker } from '../../github/markers.ts';
import { placeOf } from '../../review/place.ts';
import type { Finding, Gate, ReviewOutput } from '../../review/review-output.ts';
import { bullets, codeSpan, inertLine, inertMarkdown, paragraphs } from '../../text/inert-text.ts';
import type { Description } from './describe-change.ts';

const TITLE_LIMIT = 200;
const NOT_PASSING = '[Not passing] ';
const FOOTER = '🤖 Generated with agentic-orchestrator (Troika)';
const INTERFACE_FILE = /\.(?:[jt]sx|vue|svelte|html|s?css)$/;
/** A share of the body for each list, so that a long one crowds out no other section. */
const LIST_LIMIT = Math.floor(BODY_LIMIT / 8);

const GATE_NAMES: Record<Gate['name'], string> = {
  quality_score: 'Quality score',
  security_vulnerabilities: 'Security vulnerabilities',
  type_errors: 'Type errors',
  test_coverage: 'Coverage of changed lines (%)',
  performance_score: 'Performance score',
};

/** The details of these stay off GitHub, where anyone may read them. */
export const isSensitive = ({ source, rule }: Finding): boolean =>
  source === 'secrets' || source === 'audit' || rule === 'model/security';

export const findingText = ({ severity, message, rule }: Finding): string =>
  `**${severity}** ${codeSpan(rule)}: ${inertMarkdown(message)}`;

function list(lines: readonly string[]): string {
  let room = LIST_LIMIT;
  const kept = lines.filter((line) => {
    room -= line.length + 3;
    return room >= 0;
  });
  return bullets(kept.length < lines.length ? [...kept, `… and ${lines.length - kept.length} more`] : kept);
}

function gateTable({ gates, not_measured: reasons }: ReviewOutput): string {
  const rows = gates.map(({ name, requirement, value, passed }) => {
    const reason = name === 'quality_score' ? undefined : reasons[name];
    const measured = value ?? `not measured${reason ? `: ${inertMarkdown(reason.replaceAll('`', "'"), 300)}` : ''}`;
    return `| ${GATE_NAMES[name]} | ${measured} | ${requirement} | ${passed === null ? '–' : passed ? '✅' : '❌'} |`;
  });
  return ['| Gate | Measured | Required | |', '|---|---|---|---|', ...rows].join('\n');
}

function findingLines({ issues, recommendations }: ReviewOutput): string[] {
  const withheld = issues.filter(isSensitive).length;
  const place = (finding: Finding): string => finding.file && `${codeSpan(placeOf(finding))} `;
  return [
    ...(withheld > 0 ? [`Security findings: ${withheld}. Their details are in the run's result, not here.`] : []),
    ...issues.filter((finding) => !isSensitive(finding)).map((finding) => place(finding) + findingText(finding)),
    ...recommendations.map((advice) => inertMarkdown(advice)),
  ];
}

/** `title` is the model's, or the one that the pull request has, which a person may have edited. */
export function pullTitle(title: string, passed: boolean): string {
  return (passed ? '' : NOT_PASSING) + (title.startsWith(NOT_PASSING) ? title.slice(NOT_PASSING.length) : title);
}

export const titleOf = ({ title }: Description): string => inertLine(title, TITLE_LIMIT);

export function pullBody(
  issue: number,
  description: Description,
  review: ReviewOutput,
  paths: readonly string[],
): string {
  const inert = (lines: readonly string[]): string[] => lines.map((line) => inertMarkdown(line));
  const checks = review.checks.map(({ name, status, summary }) => {
    return `[${status === 'passed' ? 'x' : ' '}] ${name}, ${status.replace('_', ' ')}: ${inertMarkdown(summary, 300)}`;
  });
  const findings = findingLines(review);
  const warning = '> [!WARNING]\n> This change does not pass its review. See the measured results.';
  return `${marker('pull', { issue, review: review.passed ? 'passed' : 'failed' })}\n${paragraphs(
    !review.passed && warning,
    `## Summary\n${list(inert(description.summary.slice(0, 3)))}`,
    `## Changes\n${list(inert(description.changes.map(({ kind, text }) => `${kind}: ${text}`)))}`,
    `## Test plan\n${list([...checks, ...inert(description.test_plan).map((step) => `[ ] ${step}`)])}`,
    `## Measured results\n${gateTable(review)}`,
    findings.length > 0 && `## Review findings\n${list(findings)}`,
    `## Release notes\n${list(inert(description.release_notes)) || 'Nothing that users will notice.'}`,
    `## Related Issues\nCloses #${issue}`,
    paths.some((path) => INTERFACE_FILE.test(path)) && '## Screenshots\nInterface files changed, and none were taken.',
    FOOTER,
  )}\n`;
}
