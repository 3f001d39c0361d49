import { markedBody } from './comments.ts';
import { type GitHub, ignoring } from './github.ts';
import { type Authored, marked } from './markers.ts';
import type { People } from './people.ts';

export interface LineNote {
  path: string;
  line: number;
  text: string;
}

interface Review extends Authored {
  id: number;
  state: string;
  commit_id: string | null;
}

export function listReviews(github: GitHub, number: number): Promise<Review[]> {
  return github.request((api, repo) =>
    api.paginate(api.pulls.listReviews, { ...repo, pull_number: number, per_page: 100 }),
  );
}

/** Comments on lines of a commit, once. It neither approves nor blocks. */
export async function postLineNotes(
  { github, people }: { github: GitHub; people: People },
  number: number,
  commit: string,
  notes: readonly LineNote[],
): Promise<void> {
  const find = async (): Promise<unknown> =>
    (await marked(people, await listReviews(github, number), 'review')).find(({ marker }) => marker.commit === commit);
  if (notes.length === 0 || (await find())) return;
  const review = {
    pull_number: number,
    commit_id: commit,
    event: 'COMMENT' as const,
    body: markedBody('review', { commit }, `Findings of the review of ${commit}.`),
    comments: notes.map(({ path, line, text }) => ({
      path,
      line,
      side: 'RIGHT',
      body: markedBody('finding', {}, text),
    })),
  };
  // 422: GitHub's diff leaves out a line that ours has, as in a huge file. The description lists the findings too.
  await github.request((api, repo) => api.pulls.createReview({ ...repo, ...review }), find).catch(ignoring(422));
}
