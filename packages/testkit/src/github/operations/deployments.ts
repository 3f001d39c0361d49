import { Answer, type Call, matches, type Operations } from '../operation.ts';
import { checkLength, found, Refusal } from '../refusal.ts';
import type { Repository } from '../repository.ts';
import { currentStatuses } from './commits.ts';

function findDeployment(repo: Repository, id: number): Repository['deployments'][number] {
  return found(repo.deployments.find(({ deployment }) => deployment.id === id));
}

/** What GitHub does instead of deploying a ref that is behind, unless told `auto_merge: false`. */
function mergeDefaultBranch({ repo, user }: Call, ref: string): Answer {
  const { git, defaultBranch } = repo;
  const tree = git.branches().has(ref) && git.mergedTree(ref, defaultBranch);
  if (!tree) throw new Refusal(409, `Conflict merging ${defaultBranch} into ${ref}.`);
  const message = `Auto-merged ${defaultBranch} into ${ref} on deployment.`;
  git.commit(`refs/heads/${ref}`, { tree, parents: [ref, defaultBranch], message, author: user.login });
  return new Answer(202, { message });
}

export const deploymentOperations = {
  'repos.createDeployment': (call) => {
    const { repo, user, args } = call;
    repo.require(user, 'write');
    const { ref, task = 'deploy', environment = 'production', description = null, payload = {} } = args;
    const sha = repo.git.sha(ref);
    if (!sha) throw new Refusal(422, `No ref found for: ${ref}`);
    if (args.auto_merge !== false && repo.git.count(`${sha}..${repo.defaultBranch}`) > 0) {
      return mergeDefaultBranch(call, ref);
    }
    const statuses = currentStatuses(repo, sha);
    if ((args.required_contexts ?? [...statuses.keys()]).some((name) => statuses.get(name)?.state !== 'success')) {
      throw new Refusal(409, `Conflict: Commit status checks failed for ${ref}.`);
    }
    const deployment = {
      ...repo.stamp(),
      ...{ sha, ref, task, environment, description, payload, creator: user },
      production_environment: args.production_environment ?? environment === 'production',
      transient_environment: args.transient_environment ?? false,
    };
    repo.deployments.push({ deployment, statuses: [] });
    return deployment;
  },

  'repos.getDeployment': ({ repo, args }) => findDeployment(repo, args.deployment_id).deployment,

  'repos.listDeployments': ({ repo, args }) =>
    repo.deployments
      .map(({ deployment }) => deployment)
      .filter((deployment) =>
        (['sha', 'ref', 'task', 'environment'] as const).every((key) => matches(args[key], deployment[key])),
      )
      .reverse(),

  'repos.createDeploymentStatus': ({ repo, user, args }) => {
    repo.require(user, 'write');
    const { deployment, statuses } = findDeployment(repo, args.deployment_id);
    const { state, description = '', environment = deployment.environment, environment_url = '', log_url = '' } = args;
    checkLength('DeploymentStatus', 'description', description, 140);
    const status = { ...repo.stamp(), state, description, environment, environment_url, log_url, creator: user };
    statuses.push(status);
    if (state !== 'success' || args.auto_inactive === false) return status;
    for (const { deployment: other, statuses: history } of repo.deployments) {
      const isReplaced = other.id < deployment.id && other.environment === environment;
      const isKept = other.production_environment || other.transient_environment;
      if (isReplaced && !isKept && history.at(-1)?.state === 'success') {
        history.push({ ...status, ...repo.stamp(), state: 'inactive', description: '' });
      }
    }
    return status;
  },

  'repos.listDeploymentStatuses': ({ repo, args }) => findDeployment(repo, args.deployment_id).statuses.toReversed(),
} satisfies Operations;
