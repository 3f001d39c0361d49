import { TroikaError } from '@troika-mcp/core/validation';
import { type ConfinedOptions, type Confinement, describeEnd } from './confinement.ts';

export interface InstallSettings {
  /** The configured command. Without one, a Node project's own package manager is used. */
  setup?: string | false | undefined;
  /** What builds the code, if the setup does not. */
  build?: string | false | undefined;
  cacheFolder: string;
  signal?: AbortSignal | undefined;
  timeoutMs?: number | undefined;
}

export const SCRIPTS_OFF: Record<string, string> = {
  npm_config_ignore_scripts: 'true',
  pnpm_config_ignore_scripts: 'true',
  YARN_ENABLE_SCRIPTS: 'false',
  PIP_ONLY_BINARY: ':all:',
  UV_NO_BUILD: '1',
};

export function isInstallFailure(error: unknown): error is TroikaError {
  return error instanceof TroikaError && error.code === 'INSTALL_FAILED';
}

export async function runInstall(confinement: Confinement, line: string, options: ConfinedOptions): Promise<void> {
  const ran = await confinement.run(line, { ...options, network: true });
  if (ran.code !== 0) throw new TroikaError('INSTALL_FAILED', `\`${line}\` ${describeEnd(ran)}:\n${ran.output}`);
}
