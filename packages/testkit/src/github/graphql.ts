import { allPulls, pullThread } from './operations/pulls.ts';
import type { User } from './records.ts';
import type { Repository } from './repository.ts';

const DRAFT_MUTATION = /\b(convertPullRequestToDraft|markPullRequestReadyForReview)\s*\(/;
const PULL_ID = /pullRequestId\s*:\s*(?:\$(\w+)|"([^"]*)")/;

export interface Query {
  query?: string;
  variables?: { input?: { pullRequestId?: string } } & Record<string, unknown>;
}

/** The two mutations that REST lacks. GraphQL reports a refusal in the body of a 200. */
export function answerGraphql(repo: Repository, user: User, { query = '', variables = {} }: Query): object {
  const [, mutation] = query.match(DRAFT_MUTATION) ?? [];
  if (!mutation) throw new Error(`The stand-in does not serve this GraphQL query: ${query}`);
  const refuse = (type: string, message: string): object => ({
    data: { [mutation]: null },
    errors: [{ type, message }],
  });
  const [, variable, literal] = query.match(PULL_ID) ?? [];
  const id = variable ? variables[variable] : (literal ?? variables.input?.pullRequestId);
  const number = allPulls(repo).find((pull) => pull.node_id === id)?.number;
  if (!number) return refuse('NOT_FOUND', `Could not resolve to a node with the global id of '${id}'`);
  const { issue, pull } = pullThread(repo, number);
  if (issue.user !== user && !repo.can(user.login, 'write')) return refuse('FORBIDDEN', 'Resource not accessible');
  const isDraft = mutation === 'convertPullRequestToDraft';
  if (isDraft && !repo.settings.drafts) return refuse('UNPROCESSABLE', 'Draft pull requests are not supported');
  pull.draft = isDraft;
  return { data: { [mutation]: { clientMutationId: null, pullRequest: { id, number, isDraft } } } };
}
