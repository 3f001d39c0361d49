import { type IssueText, issuePrompt } from '../agents/issue/issue-text.ts';
import type { Feedback } from '../github/feedback.ts';
import { paragraphs } from '../text/inert-text.ts';
import { tagged } from '../text/prompt-parts.ts';

/** What a run was asked. Its text is frozen at the start: later edits on GitHub reach no agent. */
export interface Brief {
  /** To resolve the issue, to answer feedback on its pull request, only to look at that, or to deploy it. */
  purpose: 'implement' | 'revise' | 'inspect' | 'deploy';
  /** A deployment is filed under its pull request, whose number and title stand here. */
  issue: IssueText;
  /** For a deployment: the issue that its pull request resolves. */
  resolves?: number | undefined;
  priority?: string | undefined;
  feedback: Feedback[];
  base: string;
  /** What the change is compared with. */
  baseCommit: string;
  /** What the run builds on: `baseCommit`, or the head of the pull request. */
  startCommit: string;
  branch: string;
  /** The open pull request that the run adds to. */
  pull?: number | undefined;
}

/** The brief as the agents read it. */
export function requestOf({ issue, priority, feedback }: Brief): string {
  const comments = feedback.map(({ author, place, text, replyTo }) =>
    paragraphs(replyTo && tagged('in_reply_to', replyTo), `${author}${place ? ` on ${place}` : ''}: ${text}`),
  );
  return paragraphs(
    issuePrompt(issue),
    priority && tagged('priority', priority),
    ...comments.map((comment) => tagged('review_comment', comment)),
  );
}
