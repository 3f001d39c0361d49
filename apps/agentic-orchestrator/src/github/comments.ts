import { isDeepStrictEqual } from 'node:util';
import { clip } from '@troika-mcp/core/validation';
import type { GitHub } from './github.ts';
import { type Authored, type MarkerData, marked, marker } from './markers.ts';
import type { People } from './people.ts';

/** The longest body of an issue, comment, review or pull request. */
export const BODY_LIMIT = 65_536;

export interface Comment extends Authored {
  id: number;
  html_url: string;
}

/** The conversation of an issue or a pull request, oldest first. */
export function listComments(github: GitHub, number: number): Promise<Comment[]> {
  return github.request((api, repo) =>
    api.paginate(api.issues.listComments, { ...repo, issue_number: number, per_page: 100 }),
  );
}

export function markedBody(kind: string, data: MarkerData, text: string): string {
  return clip(`${marker(kind, data)}\n${text}`, BODY_LIMIT);
}

/** Posts a comment that `find` has just failed to find. */
export function createComment(
  github: GitHub,
  number: number,
  body: string,
  find: () => Promise<Comment | undefined>,
): Promise<Comment> {
  return github.request<Comment>(
    async (api, repo) => (await api.issues.createComment({ ...repo, issue_number: number, body })).data,
    find,
  );
}

/** Posts a comment unless one with this kind and data is there, from any machine. Says whether it was new. */
export async function commentOnce(
  { github, people }: { github: GitHub; people: People },
  number: number,
  { kind, data, text }: { kind: string; data: MarkerData; text: string },
): Promise<boolean> {
  const find = async (): Promise<Comment | undefined> => {
    const ours = await marked(people, await listComments(github, number), kind);
    return ours.find((comment) => isDeepStrictEqual(comment.marker, data));
  };
  if (await find()) return false;
  await createComment(github, number, markedBody(kind, data, text), find);
  return true;
}
