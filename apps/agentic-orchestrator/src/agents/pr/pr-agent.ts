import { type CommitFiles, firstFile } from '../../git/commit-files.ts';
import type { GitHub } from '../../github/github.ts';
import type { People } from '../../github/people.ts';
import { openDraft, type Pull, requestReviewers, updatePull } from '../../github/pulls.ts';
import { type LineNote, postLineNotes } from '../../github/reviews.ts';
import type { ChangedFile } from '../../review/index.ts';
import type { ReviewOutput } from '../../review/review-output.ts';
import { CODEOWNERS_PATHS, reviewersFor } from './codeowners.ts';
import { findingText, isSensitive, pullTitle } from './pull-text.ts';

const MAX_LINE_NOTES = 50;

export interface Proposal {
  branch: string;
  base: string;
  commit: string;
  title: string;
  body: string;
  review: ReviewOutput;
  files: readonly ChangedFile[];
}

/** The PR agent's authority: writing to GitHub. Nothing here can merge. */
export interface Desk {
  github: GitHub;
  people: People;
}

export async function ownersOf(base: CommitFiles, files: readonly ChangedFile[], author?: string): Promise<string[]> {
  const codeowners = await firstFile(base, CODEOWNERS_PATHS);
  const paths = files.flatMap(({ path, oldPath, status }) =>
    status === 'renamed' && oldPath ? [path, oldPath] : path,
  );
  return codeowners ? reviewersFor(codeowners.text, paths, author) : [];
}

/** GitHub refuses a whole review if one of its comments lies outside the diff. */
function lineNotes({ review, files }: Proposal): LineNote[] {
  const hunks = new Map(files.map((file) => [file.path, file.hunks]));
  return review.issues
    .filter((finding) => !isSensitive(finding))
    .filter(({ file, line }) => hunks.get(file)?.some(({ start, end }) => start <= line && line <= end))
    .slice(0, MAX_LINE_NOTES)
    .map((finding) => ({ path: finding.file, line: finding.line, text: findingText(finding) }));
}

export function openOrUpdate({ github }: Desk, proposal: Proposal, existing: Pull | undefined): Promise<Pull> {
  const { branch, base, title, body, review } = proposal;
  if (!existing) return openDraft(github, { branch, base, title, body });
  return updatePull(github, existing.number, { title: pullTitle(existing.title, review.passed), body });
}

/** Posts the findings on their lines and asks the code owners. Gives the reviewers that GitHub accepted. */
export async function askForReview(desk: Desk, proposal: Proposal, pull: Pull, base: CommitFiles): Promise<string[]> {
  await postLineNotes(desk, pull.number, proposal.commit, lineNotes(proposal));
  return requestReviewers(desk.github, pull.number, await ownersOf(base, proposal.files, pull.user?.login));
}
