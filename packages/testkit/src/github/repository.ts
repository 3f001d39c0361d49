import { BareRepository, INSTALLATION } from './bare-repository.ts';
import type {
  Authored,
  CommitStatus,
  Deployment,
  DeploymentStatus,
  Dispatch,
  Label,
  Role,
  Stamped,
  Thread,
  User,
} from './records.ts';
import { found, Refusal } from './refusal.ts';

const ROLES: readonly Role[] = ['none', 'read', 'triage', 'write', 'maintain', 'admin'];

/** What a test may set at the start, and change later. */
export interface Settings {
  private: boolean;
  /** Each account's role in the repository. `none` is an account that is no collaborator. */
  people: Record<string, Role>;
  /** The slugs of the teams that can be asked to review. */
  teams: string[];
  /** The repository setting that lets the installation token open and approve pull requests. */
  actionsMayOpenPulls: boolean;
  /** Some plans have no draft pull requests. */
  drafts: boolean;
  /** GitHub's secondary limit is 80. */
  writesPerMinute: number;
  /** Plays a dispatched workflow. The run fails if this throws. */
  workflow(dispatch: Dispatch): unknown;
}

export function now(): string {
  return new Date().toISOString().replace(/\.\d+/, '');
}

/** Everything that the stand-in stores. Lists are oldest first. */
export class Repository {
  /** By the id of each thread's first comment. */
  readonly resolvedThreads = new Set<number>();
  readonly git: BareRepository;
  readonly labels: Label[] = [];
  readonly threads: Thread[] = [];
  readonly statuses: { sha: string; status: CommitStatus }[] = [];
  readonly deployments: { deployment: Deployment; statuses: DeploymentStatus[] }[] = [];
  readonly dispatches: Dispatch[] = [];
  readonly settings: Settings;
  readonly defaultBranch: string;
  readonly fullName: string;
  readonly owner: string;
  readonly htmlUrl: string;
  readonly apiUrl: string;
  readonly #users = new Map<string, User>();
  #lastId = 1000;

  constructor(origin: string, fullName: string, defaultBranch: string, settings: Settings) {
    this.git = new BareRepository(defaultBranch);
    this.settings = settings;
    this.defaultBranch = defaultBranch;
    this.fullName = fullName;
    this.owner = fullName.replace(/\/.*/, '');
    this.htmlUrl = `${origin}/${fullName}`;
    this.apiUrl = `${origin}/api/v3/repos/${fullName}`;
  }

  nextId(): number {
    return ++this.#lastId;
  }

  stamp(): Stamped {
    const id = this.nextId();
    return { id, node_id: `N_${id}`, created_at: now(), updated_at: now() };
  }

  /** A new record by `user`, whose page is `path` with its id in place of `{id}`. */
  authored(user: User, path: string): Authored {
    const stamp = this.stamp();
    const isCollaborator = user.type === 'User' && this.can(user.login, 'read');
    return {
      ...stamp,
      user,
      author_association: isCollaborator ? 'COLLABORATOR' : 'NONE',
      html_url: `${this.htmlUrl}/${path.replace('{id}', String(stamp.id))}`,
    };
  }

  user(login: string): User {
    const key = login.toLowerCase();
    const user = this.#users.get(key) ?? { login, id: this.nextId(), type: login.endsWith('[bot]') ? 'Bot' : 'User' };
    this.#users.set(key, user);
    return user;
  }

  /** Undefined when there is no such account. */
  role(login: string): Role | undefined {
    return Object.entries(this.settings.people).find(([name]) => name.toLowerCase() === login.toLowerCase())?.[1];
  }

  can(login: string, least: Role): boolean {
    return ROLES.indexOf(login === INSTALLATION ? 'write' : (this.role(login) ?? 'none')) >= ROLES.indexOf(least);
  }

  require(user: User, least: Role): void {
    if (this.can(user.login, least)) return;
    throw new Refusal(
      403,
      `Resource not accessible by ${user.type === 'Bot' ? 'integration' : 'personal access token'}`,
    );
  }

  thread(number: number): Thread {
    return found(this.threads[number - 1]);
  }

  commitOf(ref: string): string {
    const sha = this.git.sha(ref);
    if (!sha) throw new Refusal(422, `No commit found for SHA: ${ref}`);
    return sha;
  }

  /** Moves open pull requests to where their branches now are. */
  followBranches(): void {
    const open = this.threads.filter(({ issue, pull }) => pull && issue.state === 'open');
    if (open.length === 0) return;
    const branches = this.git.branches();
    for (const { issue, pull } of open) {
      if (!pull) continue;
      pull.base.sha = branches.get(pull.base.ref) ?? pull.base.sha;
      const head = pull.head.repo.fork ? pull.head.sha : branches.get(pull.head.ref);
      if (!head) Object.assign(issue, { state: 'closed', closed_at: now() });
      else if (head !== pull.head.sha) {
        pull.head.sha = head;
        this.git.run(['update-ref', `refs/pull/${issue.number}/head`, head]);
      }
    }
  }
}
