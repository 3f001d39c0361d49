// Bundles the hook: `tsx bundle-hook.ts [FOLDER]`, by default into `dist`. It is CommonJS, which Node starts sooner.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

await build({
  entryPoints: [fileURLToPath(new URL('../packages/core/src/clients/hooks/main.ts', import.meta.url))],
  outfile: `${process.argv[2] ?? 'dist'}/troika-hook.cjs`,
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
});
