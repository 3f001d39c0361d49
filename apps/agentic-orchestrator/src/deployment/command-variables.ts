import { TroikaError } from '@troika-mcp/core/validation';
import { maskSecrets } from '../review/secrets.ts';
import { variable } from '../settings/environment.ts';
import { mask } from '../text/mask.ts';
import type { Site } from './site.ts';

/** By the last of these, a self-hosted runner finds the processes to end after a job. */
const OUR_OWN = /^(?:ANTHROPIC_\w+|AGENTIC_\w+|AGENT_COMM_\w+|PGPASSWORD|GITHUB_TOKEN|SENTRY_DSN|RUNNER_TRACKING_ID)$/;
const SOUNDS_SECRET = /TOKEN|SECRET|PASS|KEY|CREDENTIAL|DSN|DATABASE_URL/i;

/** This process's variables, less our own keys and the secrets of the other environment. */
export function inheritedVariables({ settings, environments }: Site): NodeJS.ProcessEnv {
  const claimed = Object.values(environments).flatMap((environment) => environment?.secrets ?? []);
  const isPassedOn = (name: string): boolean =>
    settings.secrets.includes(name) || !(OUR_OWN.test(name) || claimed.includes(name));
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => isPassedOn(name)));
}

export function requireSecrets({ name, settings }: Site): void {
  const missing = settings.secrets.filter((secret) => !variable(secret));
  if (missing.length === 0) return;
  throw new TroikaError('MISSING_KEY', `The commands of ${name} need ${missing.join(', ')}, which is not set.`, {
    next: `Set it where this program runs. In GitHub Actions, add it to the secrets of ${name}, and run "init --github" again.`,
  });
}

export function maskOutput({ settings }: Site, output: string): string {
  const names = Object.keys(process.env).filter((name) => SOUNDS_SECRET.test(name) || settings.secrets.includes(name));
  // Output is shortened by whole lines, so each line of a key is a secret of its own.
  const values = names.flatMap((name) => variable(name)?.split(/\r?\n/) ?? []);
  return mask(maskSecrets(output, values));
}
