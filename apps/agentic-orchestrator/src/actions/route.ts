import { ValidationError } from '@troika-mcp/core/validation';
import { labelSet } from '../agents/issue/label-set.ts';
import { ENVIRONMENTS, type EnvironmentName } from '../deployment/environments.ts';
import { listComments } from '../github/comments.ts';
import { getIssue } from '../github/issues.ts';
import { IssueLabels, type Label, labelKey } from '../github/labels.ts';
import { marked } from '../github/markers.ts';
import { getPull } from '../github/pulls.ts';
import type { Base, Session } from '../run/session.ts';
import type { ActionsEvent } from './event.ts';
import { issuesOf, routeMerges } from './route-merges.ts';

/** What an event asks for. One that asks for nothing has only a reason. */
export interface Route {
  work?: { task: 'analyze' | 'run' | 'restart' | 'finish'; issues: number[] } | undefined;
  deployment?: { environment: EnvironmentName; pull: number; isRequested: boolean } | undefined;
  reason?: string;
}

export interface Scene {
  event: ActionsEvent;
  session: Session;
  base: Base;
}

const COMMAND = /^\/agentic(?:\s|$)/i;
const RESTART = /^\/agentic\s+restart$/i;
const NO_WRITER: Route = { reason: 'It did not come from a person with write access.' };

const isFromWriter = ({ session, event }: Scene): Promise<boolean> => session.people.canWrite(event.sender);

async function opened(scene: Scene, issue: number): Promise<Route> {
  const { github, people } = scene.session;
  const { config } = scene.base;
  const { analyze } = config.actions;
  if (analyze === 'nobody') return { reason: 'actions.analyze is "nobody".' };
  if (analyze === 'writers' && !(await isFromWriter(scene))) return NO_WRITER;
  // A second analysis would undo the labels that people have corrected. A finished one sets one of each family.
  const labels = new IssueLabels(github, await getIssue(github, issue));
  const families = Object.values(labelSet(config.labels)).map((family) => Object.values<Label>(family));
  const isLabelled = families.every((family) => family.some((label) => labels.has(label)));
  if (isLabelled && (await marked(people, await listComments(github, issue), 'progress')).length > 0) {
    return { reason: 'The issue has been analysed already.' };
  }
  return { work: { task: 'analyze', issues: [issue] } };
}

async function labelled(scene: Scene, issue: number): Promise<Route> {
  const { label } = scene.base.config.actions;
  if (labelKey(scene.event.label?.name ?? '') !== labelKey(label)) return { reason: `The label is not "${label}".` };
  return (await isFromWriter(scene)) ? { work: { task: 'run', issues: [issue] } } : NO_WRITER;
}

/** Our own comments start with a marker, so whichever account posts them, they are never a command. */
async function commented(scene: Scene, number: number): Promise<Route> {
  const { event, session } = scene;
  const text = event.comment?.body?.trim() ?? '';
  if (!COMMAND.test(text)) return { reason: 'The comment does not start with /agentic.' };
  if (!(await isFromWriter(scene))) return NO_WRITER;
  const task = RESTART.test(text) ? 'restart' : 'run';
  if (!event.issue?.pull_request) return { work: { task, issues: [number] } };
  const pull = await getPull(session.github, number);
  const issues = pull.isLocal ? await issuesOf(session, [pull]) : [];
  return issues.length > 0 ? { work: { task, issues } } : { reason: 'The agents did not open this pull request.' };
}

async function dispatched(scene: Scene): Promise<Route> {
  const { pr_number, environment: name } = scene.event.inputs ?? {};
  const number = Number(/^#?([1-9]\d{0,8})$/.exec(String(pr_number).trim())?.[1]);
  const environment = ENVIRONMENTS.find((known) => known === name);
  if (!number) throw new ValidationError('The input pr_number must be the number of a pull request.');
  if (!environment) throw new ValidationError(`The input environment must be ${ENVIRONMENTS.join(' or ')}.`);
  if (!(await isFromWriter(scene))) throw new ValidationError('Only a person with write access can ask to deploy.');
  const pull = await getPull(scene.session.github, number);
  if (!pull.isLocal && pull.state !== 'merged') {
    throw new ValidationError(`Pull request #${number} is from a fork, whose code gets no secrets.`, 'Merge it first.');
  }
  return { deployment: { environment, pull: number, isRequested: true } };
}

/** Only reads. */
export async function route(scene: Scene): Promise<Route> {
  const { name, action, issue } = scene.event;
  const kind = action ? `${name}.${action}` : name;
  if (issue && kind === 'issues.opened') return opened(scene, issue.number);
  if (issue && kind === 'issues.labeled') return labelled(scene, issue.number);
  if (issue && kind === 'issue_comment.created') return commented(scene, issue.number);
  if (kind === 'workflow_dispatch') return dispatched(scene);
  if (['push', 'pull_request.closed', 'pull_request_target.closed'].includes(kind)) return routeMerges(scene);
  return { reason: `Nothing is done on ${kind}.` };
}
