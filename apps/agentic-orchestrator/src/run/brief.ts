import { type IssueText, issuePrompt } from '../agents/issue/issue-text.ts';
import type { Feedback } from '../github/feedback.ts';
import { paragraphs } from '../text/inert-text.ts';
import { tagged } from '../text/prompt-parts.ts';

/** What a run was asked. Its text is frozen at the start: later edits on GitHub reach no agent. */
export interface Brief {
  /** To resolve the issue, to answer feedback on its pull request, or only to look at that pull request. */
  purpose: 'implement' | 'revise' | 'inspect';
  issue: IssueText;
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
