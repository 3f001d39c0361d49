import pLimit from 'p-limit';
import { type Comment, createComment, listComments, markedBody } from '../github/comments.ts';
import { ignoring } from '../github/github.ts';
import { marked } from '../github/markers.ts';
import type { Observer } from '../run/events.ts';
import type { Run } from '../run/run.ts';
import { type Activity, progressText } from './progress-text.ts';

/** Changes within this time share one edit, which keeps a run far below GitHub's limits on writes. */
const EDIT_DELAY_MS = 1000;
const FAREWELL_MS = 3000;

/** Keeps the issue's one progress comment current. Only its first and last versions hold the run up. */
export function progressComment(): Observer {
  const activity: Activity = { tasks: new Set() };
  const inTurn = pLimit(1);
  let comment: Comment | undefined;
  let timer: NodeJS.Timeout | undefined;

  async function post(run: Run): Promise<void> {
    const { people, signal } = run.session;
    const github = signal.aborted ? run.session.github.until(AbortSignal.timeout(FAREWELL_MS)) : run.session.github;
    const issue = run.brief.issue.number;
    const body = markedBody(
      'progress',
      { pull: run.saved('pull')?.number ?? run.brief.pull },
      progressText(run, activity),
    );
    const find = async (): Promise<Comment | undefined> =>
      (await marked(people, await listComments(github, issue), 'progress'))[0];
    const existing = comment ?? (await find());
    if (existing?.body === body) {
      comment = existing;
      return;
    }
    const edit = (comment_id: number): Promise<Comment | undefined> =>
      github
        .request(async (api, repo) => (await api.issues.updateComment({ ...repo, comment_id, body })).data)
        .catch(ignoring(404));
    comment = (existing && (await edit(existing.id))) ?? (await createComment(github, issue, body, find));
  }

  return async (event, run) => {
    if (event.type === 'step-started') activity.agent = event.agent;
    else if (event.type === 'step-ended' && !event.failure) activity.agent = undefined;
    else if (event.type === 'task') activity.tasks[event.state === 'started' ? 'add' : 'delete'](event.id);
    else if (event.type === 'ended') Object.assign(activity, { failure: event.failure, tasks: new Set() });
    else return;

    // A call that is refused before any agent starts is of no concern to the issue's readers.
    if (activity.failure && !comment) return;
    if (event.type === 'ended' || !comment) {
      clearTimeout(timer);
      return inTurn(post, run);
    }
    timer ??= setTimeout(() => {
      timer = undefined;
      // The next version makes up for one that is lost.
      inTurn(post, run).catch(() => {});
    }, EDIT_DELAY_MS);
  };
}
