import { createHmac } from 'node:crypto';
import { plural } from '@troika-mcp/core/jobs';
import { messageOf } from '@troika-mcp/core/validation';
import type { Analysis } from '../agents/issue/issue-agent.ts';
import { priorityName } from '../agents/issue/label-set.ts';
import { isSensitive } from '../agents/pr/pull-text.ts';
import type { Setback } from '../deployment/site.ts';
import type { Author } from '../github/people.ts';
import { placeOf } from '../review/place.ts';
import type { Finding, ReviewOutput } from '../review/review-output.ts';
import type { Failure } from '../run/events.ts';
import { variable } from '../settings/environment.ts';
import type { Escalation } from './rules.ts';

/** Keeps a comment's marker far below GitHub's limit. */
const MOST_SUBJECTS = 200;
const ONCE_PER_ISSUE = ['issue'];

const digest = (text: string, key = ''): string => createHmac('sha256', key).update(text).digest('hex').slice(0, 10);

/** Lines move, and a model words one fault differently each time. Only an advisory is known by its text. */
function fingerprints(findings: readonly Finding[], key?: string): string[] {
  const identities = findings.map(({ source, rule, file, message }) => [rule, file, source === 'audit' && message]);
  const digests = identities.map((identity) => digest(JSON.stringify(identity), key));
  return [...new Set(digests)].sort().slice(0, MOST_SUBJECTS);
}

function findingLine({ file, line, rule, message }: Finding): string {
  return `${file && `${placeOf({ file, line })} `}(${rule}) ${message.split('\n', 1).join('')}`;
}

/** An audit that crashed has found nothing, and a model's passing remark is no alarm. */
const isVulnerability = (finding: Finding): boolean =>
  isSensitive(finding) && finding.severity !== 'info' && !finding.rule.endsWith('/crashed');

export function fromAnalysis(analysis: Analysis, author: Author): Escalation[] {
  const { priority, impact, ai_executable, questions } = analysis;
  const triage = { subjects: ONCE_PER_ISSUE, summary: `Judged ${priorityName(priority)}, with ${impact} impact.` };
  const unclear: Escalation = {
    rule: 'not-executable',
    subjects: ONCE_PER_ISSUE,
    summary: 'A person must settle these on the issue, and then run it again.',
    points: questions,
    logins: author && author.type !== 'Bot' ? [author.login] : [],
  };
  return [
    ...(priority === 'P0' ? [{ ...triage, rule: 'p0' as const }] : []),
    ...(impact === 'Critical' ? [{ ...triage, rule: 'critical-impact' as const }] : []),
    ...(ai_executable ? [] : [unclear]),
  ];
}

export function fromVulnerabilities({ issues }: ReviewOutput, issue: number): Escalation[] {
  const found = issues.filter(isVulnerability);
  if (found.length === 0) return [];
  // Unkeyed, a fingerprint would give away its file or advisory to anyone who tried them all.
  const key = variable('AGENTIC_WEBHOOK_URL') ?? variable('ANTHROPIC_API_KEY');
  const summary =
    `The review has ${plural(found.length, 'security finding')}. No details are posted on GitHub: ` +
    `\`agentic-orchestrator show ${issue}\` prints them where the run's journal is kept.`;
  return [{ rule: 'vulnerability', subjects: fingerprints(found, key), summary, confidential: found.map(findingLine) }];
}

/** For a review that no repair follows. */
export function fromLastReview({ issues, quality_score }: ReviewOutput): Escalation[] {
  const errors = issues.filter((finding) => finding.severity === 'error' && !isVulnerability(finding));
  if (errors.length === 0) return [];
  return [
    {
      rule: 'critical-findings',
      subjects: fingerprints(errors),
      summary: `The change scores ${quality_score}/100 with ${plural(errors.length, 'error')}, and needs a review.`,
      points: errors.filter((finding) => !isSensitive(finding)).map(findingLine),
      confidential: errors.filter(isSensitive).map(findingLine),
    },
  ];
}

/** `stage` tells one piece of work on an issue from a later one. */
export function fromFailure({ code, error }: Failure, stage: string): Escalation[] {
  if (!code.startsWith('MODEL_')) return [];
  const summary = 'The run has stopped. Its work is kept: run it again once the cause is gone, or take it over.';
  return [{ rule: 'model-failure', subjects: [`${code} ${stage}`], summary, points: [messageOf(error)] }];
}

export function fromSetback({ id, summary, isRestored, isEarlier }: Setback): Escalation {
  const rule = isRestored ? 'deploy-failed' : 'rollback-failed';
  return { rule, subjects: [`deployment ${id}`], summary, isUrgent: !isEarlier };
}
