import * as z from 'zod';
import type { Severity } from '../review-output.ts';
import type { Reported } from './reported.ts';

const level = z.enum(['error', 'warning', 'note', 'none']);
const SEVERITY: Record<z.infer<typeof level>, Severity> = {
  error: 'error',
  warning: 'warning',
  note: 'info',
  none: 'info',
};

const location = z.object({
  artifactLocation: z.object({ uri: z.string().optional() }).optional(),
  region: z.object({ startLine: z.number().optional() }).optional(),
});
const result = z.object({
  ruleId: z.string().optional(),
  ruleIndex: z.number().optional(),
  kind: z.string().default('fail'),
  level: level.optional(),
  message: z.object({ text: z.string().optional() }),
  locations: z.array(z.object({ physicalLocation: location.optional() })).nullish(),
  suppressions: z.array(z.object({ status: z.string().default('accepted') })).nullish(),
});
const rule = z.object({ id: z.string(), defaultConfiguration: z.object({ level: level.optional() }).optional() });
const run = z.object({
  tool: z.object({ driver: z.object({ name: z.string(), rules: z.array(rule).nullish() }) }),
  invocations: z.array(z.object({ executionSuccessful: z.boolean() })).optional(),
  results: z.array(result),
});

/** Tools do not all escape their paths, so a stray `%` stands for itself. */
const unescapeUri = (uri: string): string =>
  uri.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());

export function parseSarif(json: string): Reported[] {
  const { runs } = z.object({ runs: z.array(run).min(1) }).parse(JSON.parse(json));
  return runs.flatMap(({ tool: { driver }, invocations, results }) => {
    if (invocations?.some((call) => !call.executionSuccessful)) throw new Error(`${driver.name} says that it failed`);
    const rules = new Map(driver.rules?.map((known) => [known.id, known]));
    return results
      .filter(({ kind, suppressions }) => kind === 'fail' && !suppressions?.some(({ status }) => status === 'accepted'))
      .map(({ ruleId, ruleIndex = -1, level, message, locations }) => {
        const known = rules.get(ruleId ?? '') ?? driver.rules?.[ruleIndex];
        const place = locations?.[0]?.physicalLocation;
        const id = ruleId ?? known?.id ?? driver.name;
        return {
          severity: SEVERITY[level ?? known?.defaultConfiguration?.level ?? 'warning'],
          file: unescapeUri(place?.artifactLocation?.uri ?? '').replace(/^file:(\/\/)?/, ''),
          line: place?.region?.startLine ?? 0,
          message: message.text ?? id,
          rule: id,
        };
      });
  });
}
