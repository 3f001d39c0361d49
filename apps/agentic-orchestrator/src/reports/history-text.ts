import { plural } from '@troika-mcp/core/jobs';
import { clip } from '@troika-mcp/core/validation';
import { headingOf } from '../escalation/rules.ts';
import { placeOf } from '../review/place.ts';
import { paragraphs } from '../text/inert-text.ts';
import { bar, repositoryName, shortCount, shortTime, table } from './drawing.ts';
import type { History } from './history.ts';
import type { ReviewEntry } from './reviews.ts';
import type { StepEntry } from './timeline.ts';

const MOST_FINDINGS = 20;
const MESSAGE_LIMIT = 300;

const oneLine = (text: string): string => clip(text.replace(/\s+/g, ' ').trim(), MESSAGE_LIMIT);
const section = (heading: string, lines: readonly string[]): string | false =>
  lines.length > 0 && [heading, ...lines].join('\n  ');

/** `2027-01-02 16:20:05`, in local time. */
const localTime = (iso: string): string => new Date(iso).toLocaleString('sv-SE');

/** The bars share the time that was worked, since a run may rest for days between two steps. */
function timeline(steps: readonly StepEntry[]): string {
  const total = steps.reduce((sum, { seconds }) => sum + (seconds ?? 0), 0);
  let worked = 0;
  const rows = steps.map((step, index) => {
    const [day, time = ''] = localTime(step.started_at).split(' ');
    const isNewDay = !localTime(steps[index - 1]?.started_at ?? step.started_at).startsWith(String(day));
    const start = worked;
    worked += step.seconds ?? 0;
    const span = step.seconds ? bar(worked / total, start / total) : '';
    return { ...step, time: isNewDay ? `${day} ${time}` : time, span };
  });
  return table(rows, [
    { heading: 'Began', cell: ({ time }) => time },
    { heading: 'Step', cell: ({ agent, step }) => (agent === step ? step : `${agent} ${step}`), isText: true },
    { heading: 'Outcome', cell: ({ outcome }) => outcome, isText: true },
    { heading: 'Time', cell: ({ seconds }) => (seconds === null ? '-' : shortTime(seconds * 1000)) },
    { heading: 'Tokens', cell: ({ tokens }) => shortCount(tokens) },
    { heading: `${shortTime(total * 1000)} of work`, cell: ({ span }) => span, isText: true },
  ]);
}

function reviewText({ commit, current, quality_score, passed, findings }: ReviewEntry): string {
  const lines = findings.slice(0, MOST_FINDINGS).map(({ severity, file, line, rule, message }) => {
    return oneLine(`${severity} ${placeOf({ file, line })} [${rule}] ${message}`);
  });
  if (findings.length > lines.length) lines.push(`and ${findings.length - lines.length} more, which --json shows`);
  const subject = `${current ? 'the change' : 'an earlier attempt'} (${commit.slice(0, 7)})`;
  const verdict = `${quality_score}/100, ${passed ? 'passed' : 'not passing'}, ${plural(findings.length, 'finding')}`;
  return [`Review of ${subject}: ${verdict}`, ...lines].join('\n  ');
}

export function historyText(history: History): string {
  const { repository, issue_number, title, run, state, error, triage, pr_url, timeline: steps } = history;
  const facts = [
    `${repositoryName(repository)}#${issue_number} ${oneLine(title)}`,
    `Run ${run}: ${state.replace('_', ' ')}${steps[0] ? `, begun ${localTime(steps[0].started_at)}` : ''}`,
    triage && `Priority ${triage.priority}, ${triage.impact} impact`,
    pr_url,
    error,
  ];
  const failures = steps.flatMap((step) => (step.error && step.error !== error ? `${step.step}: ${step.error}` : []));
  return paragraphs(
    facts.filter(Boolean).join('\n'),
    steps.length > 0 && timeline(steps),
    section('Failed steps', failures.map(oneLine)),
    section('Questions', (triage?.questions ?? []).map(oneLine)),
    ...history.reviews.map(reviewText),
    section(
      'Escalations',
      history.escalations.flatMap(({ rule, url }) => [headingOf(rule), `  ${url}`]),
    ),
    section('Transcripts', history.transcripts),
    section(
      'Other runs (--run N)',
      history.other_runs.map(
        (other) => `${other.run}: ${other.state.replace('_', ' ')}, ${localTime(other.started_at)}`,
      ),
    ),
  );
}
