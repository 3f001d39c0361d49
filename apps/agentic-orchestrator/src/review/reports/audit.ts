import * as z from 'zod';
import type { Reported } from './reported.ts';

const facts = { title: z.string(), severity: z.string(), url: z.string().nullish() };
const advisory = z
  .object({ ...facts, module_name: z.string() })
  .transform(({ module_name, ...rest }) => ({ ...rest, name: module_name }));
const cause = z.union([z.string(), z.object({ ...facts, name: z.string() })]);

const npmReport = z.object({ vulnerabilities: z.record(z.string(), z.object({ via: z.array(cause) })) });
const pnpmReport = z.object({ advisories: z.record(z.string(), advisory) });
const yarnEvent = z.object({ type: z.string(), data: z.object({ advisory: advisory.optional() }) });

function advisoriesIn(json: string): z.infer<typeof advisory>[] {
  if (json.includes('"type":"auditSummary"')) {
    const events = json
      .trim()
      .split('\n')
      .map((line) => yarnEvent.safeParse(JSON.parse(line)).data);
    return events.flatMap((event) => event?.data.advisory ?? []);
  }
  const report = z.union([npmReport, pnpmReport]).parse(JSON.parse(json));
  if ('advisories' in report) return Object.values(report.advisories);
  // A name among the causes only points at another entry.
  return Object.values(report.vulnerabilities).flatMap(({ via }) => via.filter((entry) => typeof entry !== 'string'));
}

/** Reads the JSON of `npm audit`, `pnpm audit` or Yarn 1's `yarn audit`: one issue for each package and advisory. */
export function parseAudit(json: string): Reported[] {
  const issues = advisoriesIn(json).map(({ name, title, severity, url }): Reported => {
    const message = `${name}: ${title} (${severity})${url ? ` ${url}` : ''}`;
    return {
      severity: 'error',
      file: 'package.json',
      line: 0,
      message,
      rule: 'audit/vulnerability',
      identity: `${name} ${url ?? title}`,
    };
  });
  return [...new Map(issues.map((issue) => [issue.identity, issue])).values()];
}

const OUT_OF_REACH =
  /\b(ENOTFOUND|EAI_AGAIN|ECONN(REFUSED|RESET)|ETIMEDOUT|E(NET|HOST)UNREACH)\b|audit endpoint|ERR_PNPM_AUDIT_(BAD_RESPONSE|ENDPOINT)|could not resolve|name resolution|connection refused|network is unreachable|error sending request|Request failed \W*\d{3}|returned a [45]\d\d/i;

/** Whether an audit that gave no report says that it could not get an answer from its service. */
export const isOutOfReach = (output: string): boolean => OUT_OF_REACH.test(output);
