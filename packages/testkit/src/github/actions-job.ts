import { join } from 'node:path';
import { tempFolder } from '../folders.ts';
import { INSTALLATION } from './bare-repository.ts';
import type { GitHub } from './github.ts';
import type { Permissions } from './permissions.ts';

export interface Trigger {
  /** The login of whoever caused the event. */
  sender: string;
  /** The issue or pull request that it is about. */
  number?: number;
  /** Anything else goes into the payload as it is: `action`, `comment`, `review`, `label`, `inputs`. */
  [field: string]: unknown;
}

/** The variables of a job that `event` has started on a fresh runner, with the files that they name. */
export function actionsJob(
  github: GitHub,
  event: string,
  trigger: Trigger,
  permissions?: Permissions,
): Record<string, string> {
  const { repo } = github;
  const { sender, number, ...rest } = trigger;
  const maintainer = github.as('maintainer');
  const payload: Record<string, unknown> = {
    ...rest,
    sender: repo.user(sender),
    repository: maintainer.call('repos.get'),
  };
  if (number && event.startsWith('pull_request'))
    payload.pull_request = maintainer.call('pulls.get', { pull_number: number });
  else if (number) payload.issue = github.thread(number).issue;
  const folder = tempFolder({ 'event.json': payload, output: '', summary: '' });
  return {
    ...github.env,
    GITHUB_TOKEN: github.tokenOf(INSTALLATION, permissions),
    GITHUB_ACTIONS: 'true',
    GITHUB_ACTOR: sender,
    GITHUB_EVENT_NAME: event,
    GITHUB_EVENT_PATH: join(folder, 'event.json'),
    GITHUB_OUTPUT: join(folder, 'output'),
    GITHUB_STEP_SUMMARY: join(folder, 'summary'),
    GITHUB_RUN_ID: String(repo.nextId()),
    GITHUB_SERVER_URL: new URL(repo.htmlUrl).origin,
    GITHUB_WORKSPACE: github.checkout(),
    XDG_STATE_HOME: join(folder, 'state'),
  };
}
