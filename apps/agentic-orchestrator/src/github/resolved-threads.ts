import { TroikaError } from '@troika-mcp/core/validation';
import type { GitHub } from './github.ts';

const QUERY = `query ($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        nodes { isResolved comments(first: 1) { nodes { fullDatabaseId } } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`;

interface Threads {
  nodes: { isResolved: boolean; comments: { nodes: { fullDatabaseId: string | null }[] } }[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

/** GraphQL reports a refusal in the body of a 200. */
function explained(error: Error): never {
  if (error.name !== 'GraphqlResponseError') throw error;
  throw new TroikaError('GITHUB_ERROR', `GitHub did not list the review threads. ${error.message}`, { cause: error });
}

/** The ids of the line comments that begin a resolved thread. Only GraphQL tells of these. */
export async function resolvedThreads(github: GitHub, number: number, after: string | null = null): Promise<number[]> {
  const { repository } = await github.request((api, repo) =>
    api
      .graphql<{ repository: { pullRequest: { reviewThreads: Threads } } }>(QUERY, { ...repo, number, after })
      .catch(explained),
  );
  const { nodes, pageInfo } = repository.pullRequest.reviewThreads;
  const resolved = nodes.filter(({ isResolved }) => isResolved);
  return [
    ...resolved.map(({ comments }) => Number(comments.nodes[0]?.fullDatabaseId)),
    ...(pageInfo.hasNextPage ? await resolvedThreads(github, number, pageInfo.endCursor) : []),
  ];
}
