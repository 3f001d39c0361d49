import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { formatError, TroikaError } from '@troika-mcp/core/validation';
import { sandboxStatus } from '../confinement/index.ts';
import { type Repository, runGit } from '../git/run-git.ts';
import { Model } from '../model/model.ts';
import { UNMETERED } from '../model/tokens.ts';
import { describeChecks, findCheckout } from '../review/index.ts';
import { fetchBase, findTarget, openSession, type Session } from '../run/session.ts';
import { type Config, configAt, parseConfig } from '../settings/config.ts';
import { requireKey, statePath, variable } from '../settings/environment.ts';
import { checkoutFolder } from '../settings/project.ts';
import { mask } from '../text/mask.ts';
import type { CallContext, Result } from './operation.ts';

type Status = 'ok' | 'warning' | 'failed';
type Finding = [status: Status, detail: string];

/** The first version with `merge-tree --write-tree`. */
const OLDEST_GIT = '2.38';

async function gitVersion(): Promise<Finding> {
  const version = /\d+\.\d+\S*/.exec(await runGit(tmpdir(), ['version']))?.[0] ?? '';
  const isNewEnough = version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) >= 0;
  return isNewEnough ? ['ok', version] : ['failed', `${version}; ${OLDEST_GIT} or later is needed.`];
}

async function permissions({ github }: Session): Promise<Finding> {
  const { data, headers } = await github.request((api, repo) => api.repos.get(repo));
  if (data.archived) return ['failed', 'The repository is archived.'];
  const scopes = headers['x-oauth-scopes']?.split(/,\s*/);
  if (scopes && !scopes.includes('repo') && (data.private || !scopes.includes('public_repo'))) {
    return ['failed', 'The token lacks the "repo" scope.'];
  }
  if (requireKey('GITHUB_TOKEN').startsWith('ghs_') || !data.permissions) {
    return [
      'warning',
      "GitHub does not tell an app's permissions. It needs to write contents, issues and pull requests.",
    ];
  }
  if (!data.permissions.push) return ['failed', "The token's account cannot push to the repository."];
  return [
    'ok',
    `The token's account can push${scopes ? '' : "; GitHub does not tell a fine-grained token's own limits"}.`,
  ];
}

async function models(config: Config, signal: AbortSignal): Promise<Finding> {
  const access = { apiKey: requireKey('ANTHROPIC_API_KEY'), baseUrl: variable('ANTHROPIC_BASE_URL') };
  const ids = [...new Set(Object.values(config.models))];
  await Promise.all(ids.map((id) => new Model({ ...access, id, meter: UNMETERED, signal }).verify()));
  return ['ok', ids.join(', ')];
}

/** Reports what a run would meet. It writes nothing to GitHub and spends no tokens. */
export async function doctor({ workspace, signal, say, store, folder: ownFolder }: CallContext): Promise<Result> {
  const checks: { name: string; status: Status; detail: string }[] = [];
  const examine = async (name: string, look: () => Promise<Finding>): Promise<void> => {
    say(`Checking ${name}`);
    const [status, detail] = await look().catch((error): Finding => ['failed', formatError(error)]);
    checks.push({ name, status, detail: mask(detail) });
  };
  let session: Session | undefined;
  let base: { repository: Repository; tip: string; config: Config } | undefined;

  await examine('git', gitVersion);
  await examine('GitHub', async () => {
    session = await openSession({ target: await findTarget(workspace), signal, folder: ownFolder });
    return ['ok', session.target.key];
  });
  const opened = session;
  if (opened) await examine('permissions', () => permissions(opened));
  await examine('configuration', async () => {
    if (opened) {
      const user = `doctor-${randomUUID()}`;
      const fetched = fetchBase(opened, opened.defaultBranch, user);
      const { tip, config } = await fetched.finally(() =>
        opened.clone.git(['update-ref', '-d', `refs/agentic/${user}/base`]),
      );
      base = { repository: opened.clone, tip, config };
      return ['ok', `Read from ${opened.defaultBranch} on GitHub.`];
    }
    const folder = checkoutFolder(workspace);
    if (!folder) throw new TroikaError('NO_WORKSPACE', 'There is neither a repository nor a checkout to read it from.');
    const repository = await findCheckout(folder);
    base = { repository, tip: 'HEAD', config: await configAt(repository, 'HEAD', 'HEAD') };
    return ['ok', "Read from the checkout's HEAD."];
  });
  await examine('models', () => models(base?.config ?? parseConfig(undefined, 'the defaults'), signal));
  await examine('sandbox', async () => {
    const { state, detail } = await sandboxStatus();
    return [({ confined: 'ok', waived: 'warning', missing: 'failed' } as const)[state], detail];
  });
  await examine('journal', async () => {
    const journal = await store();
    await journal.read(async () => {});
    return ['ok', journal.dialect === 'sqlite' ? statePath() : journal.dialect];
  });
  for (const { name, command, reason } of base
    ? await describeChecks(base.repository, base.tip, base.config.checks)
    : []) {
    await examine(`check: ${name}`, async () => (command ? ['ok', command] : ['warning', `Not measured: ${reason}`]));
  }

  signal.throwIfAborted();
  const ok = checks.every(({ status }) => status !== 'failed');
  const text = checks.map(({ name, status, detail }) => `${status.padEnd(8)} ${name.padEnd(17)} ${detail}`).join('\n');
  return { ok, verdict: ok ? 'ready' : 'not ready', data: { ok, checks }, text };
}
