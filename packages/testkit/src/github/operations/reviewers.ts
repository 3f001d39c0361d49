import type { Operations } from '../operation.ts';
import { Refusal } from '../refusal.ts';
import { pullThread, pullView } from './pulls.ts';

export const reviewerOperations = {
  'pulls.requestReviewers': ({ repo, user, args }) => {
    repo.require(user, 'triage');
    const thread = pullThread(repo, args.pull_number);
    const { issue, pull } = thread;
    const { reviewers = [], team_reviewers: teams = [] } = args as Record<string, string[] | undefined>;
    const users = reviewers.map((login) => repo.user(login));
    if (users.some((reviewer) => reviewer === issue.user)) {
      throw new Refusal(422, 'Review cannot be requested from pull request author.');
    }
    if (reviewers.some((login) => !repo.can(login, 'read')) || teams.some((t) => !repo.settings.teams.includes(t))) {
      throw new Refusal(422, 'Reviews may only be requested from collaborators.');
    }
    pull.requested_reviewers = [...new Set([...pull.requested_reviewers, ...users])];
    const slugs = new Set([...pull.requested_teams.map(({ slug }) => slug), ...teams]);
    pull.requested_teams = [...slugs].map((slug) => ({ slug }));
    return pullView(thread);
  },

  'pulls.listRequestedReviewers': ({ repo, args }) => {
    const { pull } = pullThread(repo, args.pull_number);
    return { users: pull.requested_reviewers, teams: pull.requested_teams };
  },
} satisfies Operations;
