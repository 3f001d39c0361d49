// Adds the hook to the `dist` of the app in the current folder. It is CommonJS, which Node starts sooner.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

await build({
  entryPoints: [fileURLToPath(new URL('../packages/core/src/clients/hooks/main.ts', import.meta.url))],
  outfile: 'dist/troika-hook.cjs',
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
});
