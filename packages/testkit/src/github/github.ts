import { createHash } from 'node:crypto';
import { type Files, tempFolder } from '../folders.ts';
import { type Loopback, listen } from '../loopback.ts';
import { INSTALLATION } from './bare-repository.ts';
import { type LoggedRequest, type Matcher, rateLimited, type Timing } from './faults.ts';
import { FrontDoor } from './front-door.ts';
import { allPulls } from './operations/pulls.ts';
import type { Permissions } from './permissions.ts';
import { Person } from './person.ts';
import type { Pull, Thread } from './records.ts';
import { Repository, type Settings } from './repository.ts';

export interface GitHubOptions extends Partial<Settings> {
  /** The first commit. */
  files?: Files;
  /** `owner/name` */
  repository?: string;
  defaultBranch?: string;
}

export interface Hold {
  reached: Promise<LoggedRequest>;
  release(): void;
}

/** One repository on loopback, with the addresses of a GitHub Enterprise Server. */
export class GitHub {
  readonly repo: Repository;
  readonly apiUrl: string;
  readonly cloneUrl: string;
  /** The personal token of `agent`, who has write access. */
  readonly token: string;
  /** The token that a workflow is given. */
  readonly installationToken: string;
  readonly env: { GITHUB_API_URL: string; GITHUB_REPOSITORY: string; GITHUB_TOKEN: string };
  /** Every authenticated request, in order of arrival. */
  readonly requests: LoggedRequest[];
  /** Requests or replies that depart from GitHub's description, and endpoints that are not served. Expect none. */
  readonly problems: string[];
  readonly #door: FrontDoor;
  readonly #server: Loopback;

  constructor(server: Loopback, door: FrontDoor, repo: Repository) {
    this.#server = server;
    this.#door = door;
    this.repo = repo;
    this.requests = door.requests;
    this.problems = door.problems;
    this.apiUrl = `${server.url}/api/v3`;
    this.cloneUrl = `${repo.htmlUrl}.git`;
    this.token = this.tokenOf('agent');
    this.installationToken = this.tokenOf(INSTALLATION);
    this.env = { GITHUB_API_URL: this.apiUrl, GITHUB_REPOSITORY: repo.fullName, GITHUB_TOKEN: this.token };
  }

  /** Shaped like a real token, so that masking and secret scans treat it as one. */
  tokenOf(login: string, permissions?: Permissions): string {
    const digest = createHash('sha1').update(login + (JSON.stringify(permissions) ?? ''));
    const token = `gh${login.endsWith('[bot]') ? 's' : 'p'}_${digest.digest('hex').slice(4)}`;
    this.#door.tokens.set(token, login);
    if (permissions) this.#door.permissions.set(token, permissions);
    return token;
  }

  /** A login that is not in `people` becomes an account with no access. */
  as(login: string): Person {
    if (!this.repo.role(login)) this.repo.settings.people[login] = 'none';
    return new Person(this.repo, login);
  }

  /** An issue or pull request with its comments, events and reviews. */
  thread(number: number): Thread {
    this.repo.followBranches();
    return this.repo.thread(number);
  }

  get pulls(): Pull[] {
    return allPulls(this.repo);
  }

  get branches(): string[] {
    return [...this.repo.git.branches().keys()];
  }

  get writes(): LoggedRequest[] {
    return this.requests.filter((request) => request.isWrite);
  }

  file(ref: string, path: string): string | undefined {
    return this.repo.git.read(ref, path)?.toString();
  }

  /** A new working copy whose `origin` is this server. */
  checkout(): string {
    const folder = tempFolder();
    this.repo.git.run(['clone', '--quiet', '.', folder]);
    this.repo.git.run(['-C', folder, 'remote', 'set-url', 'origin', this.cloneUrl]);
    return folder;
  }

  /** Answers with an error, 502 by default. Status 0 cuts the connection. */
  fail(matcher: Matcher, fault: Timing & { status?: number; message?: string } = {}): void {
    const { status = 502, message = 'Server Error' } = fault;
    this.#door.faults.add(matcher, fault, () => ({ status, body: { message } }));
  }

  rateLimit(matcher: Matcher, kind: 'primary' | 'secondary', fault: Timing & { seconds?: number } = {}): void {
    this.#door.faults.add(matcher, fault, () => rateLimited(kind, fault.seconds ?? 1));
  }

  /** Leaves a request unanswered until it is released, so that its sender can be killed or paused at that step. */
  hold(matcher: Matcher, timing: Timing = {}): Hold {
    let release = (): void => {};
    const released = new Promise<undefined>((resolve) => {
      release = () => resolve(undefined);
    });
    const reached = new Promise<LoggedRequest>((resolve) => {
      this.#door.faults.add(matcher, timing, (request) => {
        resolve(request);
        return released;
      });
    });
    return { reached, release };
  }

  clearFaults(): void {
    this.#door.faults.clear();
  }

  close(): Promise<void> {
    return this.#server.close();
  }
}

export async function startGitHub(options: GitHubOptions = {}): Promise<GitHub> {
  const {
    files = { 'README.md': '# Shop\n' },
    repository = 'example/shop',
    defaultBranch = 'main',
    ...given
  } = options;
  const server = await listen((request, response) => door.handle(request, response));
  const repo = new Repository(server.url, repository, defaultBranch, {
    private: false,
    teams: [],
    actionsMayOpenPulls: true,
    drafts: true,
    writesPerMinute: Number.POSITIVE_INFINITY,
    workflow: () => {},
    ...given,
    people: {
      maintainer: 'admin',
      developer: 'write',
      agent: 'write',
      reader: 'read',
      stranger: 'none',
      ...given.people,
    },
  });
  const door: FrontDoor = new FrontDoor(repo);
  const github = new GitHub(server, door, repo);
  github.as('maintainer').commit(files, { message: 'Start the project' });
  return github;
}
