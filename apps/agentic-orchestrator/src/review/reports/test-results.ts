import { stripVTControlCharacters } from 'node:util';
import { clip } from '@troika-mcp/core/validation';
import * as z from 'zod';
import type { Reported } from './reported.ts';

const MESSAGE_LIMIT = 1200;

const test = z.object({ fullName: z.string(), status: z.string(), failureMessages: z.array(z.string()).nullish() });
const suite = z.object({
  name: z.string(),
  status: z.string(),
  message: z.string().nullish(),
  assertionResults: z.array(test),
});
const report = z.object({ numPassedTests: z.number(), testResults: z.array(suite) });

function failure(file: string, name: string, detail: string): Reported {
  const text = stripVTControlCharacters(detail);
  const line = Number(/^\d+/.exec(text.split(`${file}:`)[1] ?? '')?.[0] ?? 0);
  const ownLines = text.split('\n').filter((row) => !/^\s+at .*(node_modules|node:|<anonymous>\))/.test(row));
  const message = clip(`${name}: ${ownLines.join('\n').trim()}`, MESSAGE_LIMIT);
  return { severity: 'error', file, line, message, rule: 'test/failed', identity: name };
}

/** Vitest fails a run for an error that no test caught, but tells of it only in its output. */
function unhandledErrors(output: string): Reported[] {
  return Array.from(
    output.matchAll(/⎯ (?:Unhandled (?:Rejection|Error)|Uncaught Exception) ⎯+\n(.+)/g),
    ([, message = '']) => ({
      severity: 'error',
      file: '',
      line: 0,
      message: clip(message, MESSAGE_LIMIT),
      rule: 'test/unhandled',
    }),
  );
}

/** Reads Jest's JSON report, which Vitest writes too. */
export function parseTestResults(json: string, output: string): { issues: Reported[]; testsPassed: number } {
  const { numPassedTests, testResults } = report.parse(JSON.parse(json));
  const issues = testResults.flatMap(({ name, status, message, assertionResults }) => {
    const failed = assertionResults.filter((result) => result.status === 'failed');
    if (status === 'failed' && failed.length === 0) return [failure(name, 'The file failed as a whole', message ?? '')];
    return failed.map(({ fullName, failureMessages }) => failure(name, fullName.trim(), failureMessages?.[0] ?? ''));
  });
  return { issues: [...issues, ...unhandledErrors(output)], testsPassed: numPassedTests };
}

/** The summaries of node:test, Mocha, pytest, cargo, Vitest, Jest, AVA and unittest. */
const PASSED = /^[#ℹ] pass (\d+)|\b(\d{1,9}) (?:tests? )?pass(?:ed|ing)\b|^Ran (\d+) tests? in/gm;
const NOTHING_RAN = /no tests? (ran|found|files)|no test suites? found/i;

/** How many tests a runner's plain output says have passed, if it says. */
export function countPassedTests(output: string): number | undefined {
  const counts = Array.from(output.matchAll(PASSED), (match) => Number(match[1] ?? match[2] ?? match[3]));
  if (counts.length > 0) return counts.reduce((a, b) => Math.max(a, b));
  // Go gives no count, only `ok` for each package that has tests.
  return NOTHING_RAN.test(output) && !/^ok\s/m.test(output) ? 0 : undefined;
}
