import { listComments } from '../../github/comments.ts';
import type { GitHub } from '../../github/github.ts';
import type { Issue } from '../../github/issues.ts';
import { readMarker } from '../../github/markers.ts';
import { type People, sameLogin } from '../../github/people.ts';
import { mask } from '../../text/mask.ts';
import { tagged } from '../../text/prompt-parts.ts';
import { visibleText, visibleTitle } from '../../text/visible-text.ts';

/** An issue as the agents read it: what its readers see, less secrets. */
export interface IssueText {
  number: number;
  title: string;
  body: string;
  /** From the issue's author and people with write access, oldest first. */
  comments: string[];
}

/** The newest comments are kept, up to this many characters. */
const COMMENTS_LIMIT = 100_000;

const cleanTitle = (title: string): string => mask(visibleTitle(title));
export const cleanBody = (body: string): string => mask(visibleText(body));

async function trustedComments(github: GitHub, people: People, issue: Issue): Promise<string[]> {
  const all = issue.commentCount > 0 ? await listComments(github, issue.number) : [];
  const said = await Promise.all(
    all.map(async ({ body, user }) => {
      if (!body || !user || readMarker(body)) return [];
      const isTrusted = sameLogin(user.login, issue.author?.login) || (await people.canWrite(user));
      return isTrusted ? [{ login: user.login, body }] : [];
    }),
  );
  const comments = said.flat();
  const kept: string[] = [];
  let room = COMMENTS_LIMIT;
  for (const { login, body } of comments.toReversed()) {
    room -= body.length;
    if (room < 0) return [`(${comments.length - kept.length} earlier comments are left out.)`, ...kept];
    kept.unshift(`${login}: ${cleanBody(body)}`);
  }
  return kept;
}

export async function readIssueText(github: GitHub, people: People, issue: Issue): Promise<IssueText> {
  return {
    number: issue.number,
    title: cleanTitle(issue.title),
    body: cleanBody(issue.body),
    comments: await trustedComments(github, people, issue),
  };
}

export function issuePrompt({ number, title, body, comments }: IssueText): string {
  const parts = [
    `#${number}: ${title}`,
    body || '(no description)',
    ...comments.map((text) => tagged('comment', text)),
  ];
  return tagged('issue', parts.join('\n\n'));
}
