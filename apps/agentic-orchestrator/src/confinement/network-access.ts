import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

export interface NetworkAccess {
  env: Record<string, string>;
  readable: string[];
}

const PROXY = /^((HTTPS?|ALL|NO)_PROXY|COREPACK_NPM_REGISTRY)$/i;
const CERTIFICATES = /^(NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|PIP_CERT|GIT_SSL_CAINFO)$/;
const NPM_SETTING =
  /^((@[\w.-]+:)?registry|cafile|(https-)?proxy|noproxy|strict-ssl|nodedir|omit-lockfile-registry-resolved)$/;

function variables(names: RegExp): Record<string, string> {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => names.test(name))) as Record<string, string>;
}

async function npmSettings(): Promise<Record<string, unknown>> {
  try {
    return JSON.parse((await promisify(execFile)('npm', ['config', 'list', '--json'], { cwd: '/' })).stdout);
  } catch {
    // Without npm there are no settings of its to pass on.
    return {};
  }
}

/** How this machine reaches its registries, less any token. `folder` must be out of a confined command's reach. */
export async function networkAccess(folder: string): Promise<NetworkAccess> {
  const settings = await npmSettings();
  const lines = Object.entries(settings)
    .filter(([name, value]) => NPM_SETTING.test(name) && value !== null && String(value) !== '')
    .map(([name, value]) => `${name}=${value}\n`);
  // As the user's own file, so that a repository's .npmrc still overrides it.
  const userConfig = join(folder, 'npmrc');
  await writeFile(userConfig, lines.join(''));
  const certificates = variables(CERTIFICATES);
  return {
    env: { ...variables(PROXY), ...certificates, npm_config_userconfig: userConfig },
    readable: [userConfig, ...Object.values(certificates), ...(settings.cafile ? [String(settings.cafile)] : [])],
  };
}
