import { formatError } from '@troika-mcp/core/validation';
import { readEvent } from '../actions/event.ts';
import { type Part, reportJob } from '../actions/job-report.ts';
import { type Route, route, type Scene } from '../actions/route.ts';
import { reportError } from '../logs/report-error.ts';
import { failureOf } from '../run/failure.ts';
import { fetchBase, findTarget, openSession } from '../run/session.ts';
import { mask } from '../text/mask.ts';
import type { CallContext, Result } from './operation.ts';
import { stagePull } from './stage-pull.ts';

/** The workflow gives each its own job, with its own permissions and secrets. */
export type Share = 'route' | 'issue' | 'deployment';

const TITLES = { analyze: 'Analysis of', run: 'Run of', restart: 'Run of', finish: 'Finished' };

async function part(title: string, work: () => Promise<Omit<Part, 'title'>>): Promise<Part> {
  try {
    const { ok, data, text } = await work();
    return { title, ok, data, text };
  } catch (error) {
    const { code } = failureOf(error);
    if (code !== 'CANCELLED') await reportError(error, { action: title });
    const data = { status: 'stopped', error_code: code };
    return { title, ok: false, data, text: mask(formatError(error)) };
  }
}

async function follow(scene: Scene, routed: Route, only: Share | undefined, context: CallContext): Promise<Part[]> {
  const { work, deployment, reason } = routed;
  const parts: Part[] = [];
  if (reason) parts.push({ title: 'Nothing to do', ok: true, data: { status: 'ignored', reason }, text: reason });
  if (work && (only ?? 'issue') === 'issue') {
    const { workOn } = await import('../actions/issue-work.ts');
    for (const issue of work.issues) {
      parts.push(await part(`${TITLES[work.task]} #${issue}`, () => workOn(scene, work.task, issue, context)));
    }
  }
  if (deployment && (only ?? 'deployment') === 'deployment') {
    const { deployPull } = await import('./deploy-pull.ts');
    const { pull, environment, isRequested } = deployment;
    const deploy = (): Promise<Result> =>
      isRequested ? deployPull(pull, environment, context) : stagePull(pull, context);
    parts.push(await part(`Deployment of #${pull} to ${environment}`, deploy));
  }
  return parts;
}

/** Does what the event of a job in GitHub Actions asks for, or one share of it. */
export async function handleEvent(only: Share | undefined, context: CallContext): Promise<Result> {
  const event = await readEvent();
  let parts: Part[] = [];
  let routed: Route = {};
  const routing = await part(`The ${event.name} event`, async () => {
    const session = await openSession({ target: await findTarget(context.workspace), signal: context.signal });
    const scene = { event, session, base: await fetchBase(session, session.defaultBranch, `action-${process.pid}`) };
    routed = await route(scene);
    parts = await follow(scene, routed, only, context);
    return { ok: true, data: {}, text: '' };
  });
  if (!routing.ok) parts.push(routing);

  const { work, deployment } = routed;
  const asked = {
    task: work?.task,
    issue: work?.issues.at(-1),
    environment: deployment?.environment,
    pr_number: deployment?.pull,
  };
  await reportJob(parts, asked);
  context.signal.throwIfAborted();
  const ok = parts.every((done) => done.ok);
  const text = parts.map((done) => `${done.title}\n${done.text}`).join('\n\n') || JSON.stringify(asked);
  const results = parts.map(({ title, data }) => ({ title, ...data }));
  return { ok, verdict: ok ? 'done' : 'failed', data: { ...asked, results }, text };
}
