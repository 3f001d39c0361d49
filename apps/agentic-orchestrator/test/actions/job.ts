import { readFileSync } from 'node:fs';
import { runCli, tempFolder } from '@troika-mcp/testkit';
import { actionsJob } from '@troika-mcp/testkit/github';
import { parse } from 'yaml';
import { workflowText } from '../../src/actions/workflow-text.ts';
import { CONFIG_PATH, parseConfig } from '../../src/settings/config.ts';
import type { Stage } from '../stage/stage.ts';

/** What the generated workflow gives the job that does this share. */
function permissionsFor({ github }: Stage, share: string) {
  const config = parseConfig(github.repo.git.read('main', CONFIG_PATH), 'main');
  const { jobs } = parse(workflowText({ config, defaultBranch: 'main', program: { spec: 'program' } }));
  return jobs[share === 'deployment' ? 'staging' : share].permissions;
}

/** `action` on a fresh runner, with no checkout. With `--only`, its token is as narrow as that job's. */
export async function job(stage: Stage, event: string, trigger, flags: string[] = [], more = {}) {
  const env = actionsJob(stage.github, event, trigger, flags[1] && permissionsFor(stage, flags[1]));
  const launch = stage.launch(['action', ...flags], { ...env, ...more });
  const { status, stdout, stderr } = await runCli({ ...launch, cwd: tempFolder() });
  const lines = readFileSync(env.GITHUB_OUTPUT, 'utf8').trim().split('\n');
  const outputs = Object.fromEntries(lines.map((line) => line.split(/=(.*)/, 2)));
  return { exit: status, stdout, stderr, outputs, summary: readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8') };
}
