import * as z from 'zod';
import type { Reported } from './reported.ts';

const message = z.object({
  ruleId: z.string().nullish(),
  severity: z.number(),
  message: z.string(),
  line: z.number().nullish(),
});
const report = z.array(z.object({ filePath: z.string(), messages: z.array(message) }));

export function parseEslint(json: string): Reported[] {
  return report.parse(JSON.parse(json)).flatMap(({ filePath, messages }) =>
    messages.map(({ ruleId, severity, message, line }) => ({
      severity: severity === 2 ? 'error' : 'warning',
      file: filePath,
      line: line ?? 0,
      message,
      rule: ruleId ?? 'eslint',
    })),
  );
}
