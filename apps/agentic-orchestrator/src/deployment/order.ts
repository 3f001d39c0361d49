import { TroikaError } from '@troika-mcp/core/validation';
import { ignoring } from '../github/github.ts';
import { IssueLabels } from '../github/labels.ts';
import { marked } from '../github/markers.ts';
import type { Author } from '../github/people.ts';
import { getPullData } from '../github/pulls.ts';
import { Journal } from '../journal/journal.ts';
import type { Lease } from '../journal/lease.ts';
import type { Brief } from '../run/brief.ts';
import { Run } from '../run/run.ts';
import { type Base, fetchBase, type Session } from '../run/session.ts';
import { CONFIG_PATH } from '../settings/config.ts';
import { acceptedCommit, type PullToDeploy } from './acceptance.ts';
import { requireSecrets } from './command-variables.ts';
import type { EnvironmentName } from './environments.ts';
import { type Site, short } from './site.ts';

type OrderedPull = PullToDeploy & { title: string; body: string | null; user: Author; labels: { name: string }[] };

/** An accepted commit, and where it is to go. */
export interface Order {
  site: Site;
  base: Base;
  pull: OrderedPull;
  commit: string;
}

async function openSite(session: Session, base: Base, name: EnvironmentName): Promise<Site> {
  const { environments } = base.config;
  const settings = environments[name];
  if (!settings) {
    throw new TroikaError('NO_ENVIRONMENT', `${CONFIG_PATH} on ${base.branch} has no environments.${name}.`, {
      next: 'Add it there, with a url and a deploy command.',
    });
  }
  const { branch, tip } =
    (settings.branch ?? base.branch) === base.branch ? base : await fetchBase(session, `${settings.branch}`, name);
  return { session, name, settings, environments, branch, tip };
}

async function readPull({ github }: Session, number: number): Promise<OrderedPull> {
  const pull = await getPullData(github, number).catch(ignoring(404));
  if (!pull) {
    throw new TroikaError('NO_PULL', `There is no pull request #${number}.`, {
      next: "Pass the pull request's number, not its issue's.",
    });
  }
  return pull;
}

/** The commands are always the default branch's: no other branch has a say in what gets the secrets. */
export async function openOrder(session: Session, number: number, environment: EnvironmentName): Promise<Order> {
  const { remote, defaultBranch } = session;
  const pull = await readPull(session, number);
  // After the pull request was read, so that the branch has its merge.
  const base = await fetchBase(session, defaultBranch, environment);
  const site = await openSite(session, base, environment);
  const commit = await acceptedCommit(site, pull);
  requireSecrets(site);
  if (commit !== site.tip && !(await remote.fetchCommit(commit))) {
    throw new TroikaError('NO_COMMIT', `GitHub no longer has the commit ${short(commit)}.`);
  }
  return { site, base, pull, commit };
}

/** During a wait, an approval may have been withdrawn or the pull request closed. A merge cannot be taken back. */
export async function requireStillAccepted({ site, pull }: Order): Promise<void> {
  if (pull.merged_at) return;
  const now = await readPull(site.session, pull.number);
  await acceptedCommit(site, { ...now, head: pull.head });
}

/** A deployment is a run of its own, under the pull request's number. */
export async function startRun({ site, base, pull, commit }: Order, lease: Lease): Promise<Run> {
  const { session } = site;
  const { number, title, user: author } = pull;
  const resolves = (await marked(session.people, [pull], 'pull'))[0]?.marker.issue;
  const brief: Brief = {
    purpose: 'deploy',
    issue: { number, title, body: '', comments: [] },
    resolves: typeof resolves === 'number' ? resolves : undefined,
    feedback: [],
    ...{ base: site.branch, baseCommit: site.tip, startCommit: commit, branch: site.branch, pull: number },
  };
  const labels = pull.labels.map(({ name }) => name);
  const issue = { number, title, body: '', author, labels, isOpen: pull.state === 'open', commentCount: 0 };
  const situation = { issue, labels: new IssueLabels(session.github, issue), base, pull: undefined };
  const journal = new Journal<Brief>(lease, session.target.key, number);
  await journal.closeDeployments(site.name);
  return new Run(session, situation, journal, await journal.startRun(brief));
}
