import pLimit from 'p-limit';
import { type GitHub, ignoring } from './github.ts';

/** Null for a deleted account. */
export type Author = { login: string; type?: string } | null;

const WRITING_ROLES = ['admin', 'maintain', 'write'];
const LOOKUPS_AT_ONCE = 8;

export const sameLogin = (one: string | undefined, other: string | undefined): boolean =>
  one !== undefined && one.toLowerCase() === other?.toLowerCase();

/** Who may instruct the agents. Each account is looked up once. */
export class People {
  readonly #github: GitHub;
  readonly #access = new Map<string, Promise<boolean>>();
  readonly #limit = pLimit(LOOKUPS_AT_ONCE);

  constructor(github: GitHub) {
    this.#github = github;
  }

  /** Whether the author is a person with write access. */
  async canWrite(author: Author): Promise<boolean> {
    if (!author || author.type === 'Bot') return false;
    const known = this.#access.get(author.login) ?? this.#limit(() => this.#lookUp(author.login));
    this.#access.set(author.login, known);
    return known;
  }

  /**
   * Whether a marker from this author can be believed. An earlier run may have had another token: a colleague's,
   * or that of an app, which only an administrator can install.
   */
  async mayBeUs(author: Author): Promise<boolean> {
    return author?.type === 'Bot' || this.canWrite(author);
  }

  async #lookUp(username: string): Promise<boolean> {
    const reply = await this.#github
      .request((api, repo) => api.repos.getCollaboratorPermissionLevel({ ...repo, username }))
      .catch(ignoring(404));
    return WRITING_ROLES.includes(reply?.data.permission ?? 'none');
  }
}
