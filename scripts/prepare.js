// npm runs this when it installs the repository from a git URL, which must then build itself.
// pnpm runs it too, after an install in a checkout, and there is nothing to do.
import { execSync } from 'node:child_process';

if (process.env.npm_config_user_agent?.startsWith('npm/')) {
  // A global install passes these on, and they would send the build's own packages to the global folder.
  const { npm_config_global, npm_config_prefix, npm_config_location, ...inherited } = process.env;
  const env = { ...inherited, CI: 'true', pnpm_config_verify_deps_before_run: 'false' };
  for (const command of ['install --frozen-lockfile --ignore-scripts', 'build']) {
    execSync(`npx --yes pnpm@12 ${command}`, { env, stdio: ['ignore', 2, 2] });
  }
}
