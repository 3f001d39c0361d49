import { allPulls, pullThread } from './operations/pulls.ts';
import type { User } from './records.ts';
import type { Repository } from './repository.ts';

const DRAFT_MUTATION = /\b(convertPullRequestToDraft|markPullRequestReadyForReview)\s*\(/;
const PULL_ID = /pullRequestId\s*:\s*(?:\$(\w+)|"([^"]*)")/;

export interface Query {
  query?: string;
  variables?: { input?: { pullRequestId?: string } } & Record<string, unknown>;
}

/** Its variables must be called `number` and `after`. Pages are short, so that a test meets more than one. */
function reviewThreads(repo: Repository, { number, after }: Record<string, unknown>): object {
  const firsts = pullThread(repo, Number(number)).reviewComments.filter(({ in_reply_to_id }) => !in_reply_to_id);
  const end = Number(after ?? 0) + 2;
  const nodes = firsts.slice(end - 2, end).map(({ id }) => ({
    isResolved: repo.resolvedThreads.has(id),
    comments: { nodes: [{ fullDatabaseId: String(id) }] },
  }));
  const pageInfo = { hasNextPage: end < firsts.length, endCursor: String(end) };
  return { data: { repository: { pullRequest: { reviewThreads: { nodes, pageInfo } } } } };
}

/** What REST lacks: review threads, and two mutations. GraphQL reports a refusal in the body of a 200. */
export function answerGraphql(repo: Repository, user: User, { query = '', variables = {} }: Query): object {
  if (query.includes('reviewThreads(')) return reviewThreads(repo, variables);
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
