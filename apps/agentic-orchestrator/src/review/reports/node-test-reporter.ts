/** Runs in the project's own Node. It tells of `node --test` in the shape of Jest's JSON report. */
const SOURCE = `export default async function* (events) {
  const report = { numPassedTests: 0, testResults: [] };
  const [titles, stderr] = [[], {}];
  for await (const { type, data } of events) {
    const { name, nesting, file = '', details, skip, todo } = data ?? {};
    if (type === 'test:start') titles.splice(nesting, Infinity, name);
    if (type === 'test:stderr') stderr[file] = (stderr[file] ?? '') + data.message;
    if (skip || todo) continue;
    if (type === 'test:pass' && details.type !== 'suite') report.numPassedTests++;
    if (type !== 'test:fail' || details.error.failureType === 'subtestsFailed') continue;
    const { cause, message } = details.error;
    const isWholeFile = 'exitCode' in details.error;
    const fullName = [...titles.slice(0, nesting), name].join(' ');
    const test = { fullName, status: 'failed', failureMessages: [String(cause?.stack ?? message)] };
    const said = stderr[file] ?? stderr[name];
    report.testResults.push({ name: file, status: 'failed', message: said, assertionResults: isWholeFile ? [] : [test] });
  }
  yield JSON.stringify(report);
}`;

export const NODE_TEST_REPORTER = `data:text/javascript,${encodeURIComponent(SOURCE)}`;
