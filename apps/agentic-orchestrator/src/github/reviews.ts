import { listComments, markedBody } from './comments.ts';
import { type GitHub, ignoring } from './github.ts';
import { type Authored, marked, readMarker } from './markers.ts';
import type { People } from './people.ts';

export interface LineNote {
  path: string;
  line: number;
  text: string;
}

/** Something that a person with write access said on a pull request. */
export interface Feedback {
  /** Unique across comments, reviews and line comments. */
  id: string;
  author: string;
  text: string;
  /** `file:line`, for a comment on a line. */
  place?: string | undefined;
}

interface Review extends Authored {
  id: number;
  state: string;
}

function listReviews(github: GitHub, number: number): Promise<Review[]> {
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

/** The feedback that no `answer` comment of ours lists yet. */
export async function unansweredFeedback(github: GitHub, people: People, number: number): Promise<Feedback[]> {
  const [comments, reviews, lineComments] = await Promise.all([
    listComments(github, number),
    listReviews(github, number),
    github.request((api, repo) =>
      api.paginate(api.pulls.listReviewComments, { ...repo, pull_number: number, per_page: 100 }),
    ),
  ]);
  const answered = new Set((await marked(people, comments, 'answer')).flatMap(({ marker }) => marker.feedback));
  // The token's owner is also shown the review that they have not sent yet.
  const unsent = new Set(reviews.filter(({ state }) => state === 'PENDING').map(({ id }) => id));
  const said: (Authored & Pick<Feedback, 'id' | 'place'>)[] = [
    ...reviews
      .filter(({ state }) => state === 'CHANGES_REQUESTED' || state === 'COMMENTED')
      .map((review) => ({ ...review, id: `r${review.id}` })),
    ...lineComments
      .filter((comment) => !unsent.has(comment.pull_request_review_id ?? 0))
      .map(({ id, body, user, path, line, original_line }) => {
        return { id: `l${id}`, body, user, place: [path, line ?? original_line].filter(Boolean).join(':') };
      }),
    ...comments.map((comment) => ({ ...comment, id: `c${comment.id}` })),
  ];
  const feedback = await Promise.all(
    said.map(async ({ id, body, user, place }) => {
      if (!body?.trim() || readMarker(body) || answered.has(id) || !user) return [];
      return (await people.canWrite(user)) ? [{ id, author: user.login, text: body, place }] : [];
    }),
  );
  return feedback.flat();
}
