import fc from 'fast-check';
import { test } from 'vitest';
import { reviewersFor } from '../../src/agents/pr/codeowners.ts';
import { parseDiagnostics } from '../../src/review/reports/diagnostics.ts';
import { parseLcov } from '../../src/review/reports/lcov.ts';
import { countPassedTests } from '../../src/review/reports/test-results.ts';
import { inertMarkdown } from '../../src/text/inert-text.ts';
import { visibleText } from '../../src/text/visible-text.ts';

const PIECES = [...'a1 \n[]()!<>"\'`\\*|:/@#', '](', '![', '<a ', '<!--', 'https://', 'error TS1: ', 'SF:', 'fixes '];
/** Patterns stall on one short piece repeated. These are as long as the longest issue. */
const repetitive = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 4 })
  .map((pieces) => pieces.join('').repeat(65_536 / pieces.join('').length));

test.each([
  ['issue text', visibleText],
  ['outgoing text', inertMarkdown],
  ['CODEOWNERS', (text) => reviewersFor(text, ['a/'.repeat(50) + 'a'.repeat(200)], undefined)],
  ['check output', (text) => [parseDiagnostics(text, 'lint'), countPassedTests(text), parseLcov(text, String)]],
])('any %s is read to its end', (_, read) => {
  fc.assert(
    fc.property(repetitive, (text) => read(text) !== undefined),
    { seed: 1, numRuns: 25 },
  );
});
