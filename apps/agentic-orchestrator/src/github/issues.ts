import { ValidationError } from '@troika-mcp/core/validation';
import type { GitHub } from './github.ts';
import type { Author } from './people.ts';

export interface Issue {
  number: number;
  title: string;
  body: string;
  author: Author;
  isOpen: boolean;
  labels: string[];
  commentCount: number;
}

export async function getIssue(github: GitHub, number: number): Promise<Issue> {
  const { data } = await github.request((api, repo) => api.issues.get({ ...repo, issue_number: number }));
  if (data.pull_request) {
    throw new ValidationError(`#${number} is a pull request.`, 'Pass the number of the issue that it closes.');
  }
  return {
    number,
    title: data.title,
    body: data.body ?? '',
    author: data.user,
    isOpen: data.state === 'open',
    labels: data.labels.map((label) => (typeof label === 'string' ? label : (label.name ?? ''))),
    commentCount: data.comments,
  };
}
