import { builtServer, type Files, type Finished, type Launch, runCli, tempFolder } from '@troika-mcp/testkit';
import { type GitHub, type GitHubOptions, startGitHub } from '@troika-mcp/testkit/github';
import { type Model, type ModelRequest, startModel } from '@troika-mcp/testkit/model';
import { projectEnv } from '@troika-mcp/testkit/project';
import { sandboxStatus } from '../../src/confinement/sandbox-choice.ts';
import { readMarker } from '../../src/github/markers.ts';
import { type Parts, type Role, roleOf, script } from './script.ts';

/** Without a sandbox, scripted code runs unconfined. CI must have one. */
export const isConfined: boolean = (await sandboxStatus()).state === 'confined';
const WAIVER = isConfined || process.env.CI ? {} : { AGENTIC_SANDBOX: 'none' };

/** A repository whose one check takes no time: it fails while a file says BROKEN. */
export function tinyProject(config: object = {}): Files {
  const test = '! grep -rl --include="*.txt" BROKEN .';
  return { 'README.md': '# Shop\n', '.agentic/config.json': { checks: { test }, ...config } };
}

export interface StageOptions extends GitHubOptions {
  parts?: Parts;
  issue?: { title: string; body?: string | null; labels?: string[] };
}

/** The demo and the benchmark run outside vitest, and must not reach the developer's webhook, room or database. */
const PERSONAL = /^(ANTHROPIC_|GITHUB_|AGENTIC_|SENTRY_|CLAUDE_)/;

const ISSUE = { title: 'Add discounts', body: 'Take a percentage off a price, rounded to whole cents.' };

/** A GitHub with issue 1, a scripted model, a checkout, and a machine with an empty journal. */
export class Stage {
  readonly github: GitHub;
  readonly model: Model;
  readonly checkout: string;
  /** Replace it to be on another machine. */
  state: string = tempFolder();
  /** For every process that it starts. */
  env: NodeJS.ProcessEnv = {};

  private constructor(github: GitHub, model: Model) {
    this.github = github;
    this.model = model;
    this.checkout = github.checkout();
  }

  static async start({ parts, issue = ISSUE, files = tinyProject(), ...options }: StageOptions = {}): Promise<Stage> {
    const github = await startGitHub({ files, ...options });
    github.as('reader').openIssue({ title: issue.title, body: issue.body ?? null });
    if (issue.labels) github.as('maintainer').label(1, ...issue.labels);
    return new Stage(github, await startModel(script(parts)));
  }

  launch(args: string[] = [], env: NodeJS.ProcessEnv = {}): Launch {
    const settings = { ...this.github.env, ...this.model.env, ...projectEnv, ...WAIVER, XDG_STATE_HOME: this.state };
    const unset = Object.fromEntries(
      Object.keys(process.env).flatMap((name) => (PERSONAL.test(name) ? [[name, undefined]] : [])),
    );
    return {
      args: [builtServer('agentic-orchestrator'), ...args],
      cwd: this.checkout,
      env: { ...unset, ...settings, ...this.env, ...env },
    };
  }

  cli(args: string[], env: NodeJS.ProcessEnv = {}): Promise<Finished> {
    return runCli(this.launch(args, env));
  }

  /** Replaces the model's script. */
  play(parts: Parts): void {
    this.model.script = script(parts);
  }

  asked(role: Role): ModelRequest[] {
    return this.model.requests.filter((request) => roleOf(request) === role);
  }

  labels(issue = 1): string[] {
    return this.github.thread(issue).issue.labels.map(({ name }) => name);
  }

  /** The bodies of the issue's progress comments, of which there should be one. */
  progress(issue = 1): string[] {
    const ours = this.github.thread(issue).comments.filter(({ user }) => user?.login !== 'stranger');
    return ours.map(({ body }) => body).filter((body) => readMarker(body)?.kind === 'progress');
  }

  async close(): Promise<void> {
    await Promise.all([this.github.close(), this.model.close()]);
  }
}
