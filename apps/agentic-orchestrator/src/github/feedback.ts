import { listComments } from './comments.ts';
import type { GitHub } from './github.ts';
import { type Authored, marked, readMarker } from './markers.ts';
import type { People } from './people.ts';
import { resolvedThreads } from './resolved-threads.ts';
import { listReviews } from './reviews.ts';

/** Something that a person with write access said on a pull request. */
export interface Feedback {
  /** Unique across comments, reviews and line comments. */
  id: string;
  author: string;
  text: string;
  /** `file:line`, for a comment on a line. */
  place?: string | undefined;
  /** What began its thread, if that came from us or from someone with write access. */
  replyTo?: string | undefined;
}

/** A comment that only starts a run says nothing to address. */
const BARE_TRIGGER = /^\s*\/agentic(?:\s+restart)?\s*$/i;

/** The feedback that nobody has resolved, and that no `answer` comment of ours lists yet. */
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
  const resolved = new Set(lineComments.length > 0 ? await resolvedThreads(github, number) : []);
  const byId = new Map<number | undefined, Authored>(lineComments.map((comment) => [comment.id, comment]));
  const said: (Authored & Pick<Feedback, 'id' | 'place'> & { parent?: Authored | undefined })[] = [
    ...reviews
      .filter(({ state }) => state === 'CHANGES_REQUESTED' || state === 'COMMENTED')
      .map((review) => ({ ...review, id: `r${review.id}` })),
    ...lineComments
      .filter((comment) => !unsent.has(comment.pull_request_review_id ?? 0))
      .filter((comment) => !resolved.has(comment.in_reply_to_id ?? comment.id))
      .map(({ id, body, user, path, line, original_line, in_reply_to_id }) => {
        const place = [path, line ?? original_line].filter(Boolean).join(':');
        return { id: `l${id}`, body, user, place, parent: byId.get(in_reply_to_id) };
      }),
    ...comments.map((comment) => ({ ...comment, id: `c${comment.id}` })),
  ];
  const feedback = await Promise.all(
    said.map(async ({ id, body, user, place, parent }) => {
      if (!body?.trim() || readMarker(body) || BARE_TRIGGER.test(body) || answered.has(id) || !user) return [];
      if (!(await people.canWrite(user))) return [];
      const replyTo = parent?.body && (await people.mayBeUs(parent.user)) ? parent.body : undefined;
      return [{ id, author: user.login, text: body, place, replyTo }];
    }),
  );
  return feedback.flat();
}
