import type { LoggedRequest } from './faults.ts';
import type { Repository } from './repository.ts';
import type { Reply } from './rest.ts';

/** A job's `permissions`, as its workflow writes them. */
export type Permissions = Partial<Record<string, 'read' | 'write'>>;

const EITHER = ['issues', 'pull-requests'];

/** The first that matches counts. Where a request has several scopes, any one will do. */
const SCOPES: [operation: RegExp, scopes: string[]][] = [
  [/^(?:repos\.get$|repos\.\w+Collaborator|users\.)/, []],
  [/^repos\.\w+Deployment/, ['deployments']],
  [/^repos\.\w+Status/, ['statuses']],
  [/^repos\.listPullRequests/, ['pull-requests']],
  [/^(?:repos\.|git\.|pulls\.merge$)/, ['contents']],
  [/^actions\./, ['actions']],
  [/^(?:pulls\.|graphql$)/, ['pull-requests']],
  // GitHub's description allows pull-requests too, but actions/labeler found that it makes no label.
  [/^issues\.(?:create|createLabel|updateLabel)$/, ['issues']],
];

function scopesFor(repo: Repository, { operation, args }: LoggedRequest): string[] {
  const listed = SCOPES.find(([pattern]) => pattern.test(operation));
  if (listed) return listed[1];
  const thread =
    repo.threads[Number(args.issue_number) - 1] ??
    repo.threads.find(({ comments }) => comments.some(({ id }) => id === Number(args.comment_id)));
  if (!thread) return EITHER;
  return [thread.pull ? 'pull-requests' : 'issues'];
}

/** The refusal of a request that a job's token does not allow. Reads are checked as in a private repository. */
export function beyond(permissions: Permissions, repo: Repository, request: LoggedRequest): Reply | undefined {
  const scopes = scopesFor(repo, request);
  const level = request.isWrite ? 'write' : 'read';
  if (scopes.length === 0 || scopes.some((scope) => [level, 'write'].includes(permissions[scope] ?? '')))
    return undefined;
  const accepted = scopes.map((scope) => `${scope.replace('-', '_')}=${level}`).join('; ');
  const body = { message: 'Resource not accessible by integration' };
  return { status: 403, headers: { 'x-accepted-github-permissions': accepted }, body };
}
