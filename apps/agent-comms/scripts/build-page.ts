// Adds the page of `agent-comms ui` to `dist`.
import { appendFileSync } from 'node:fs';
import { build } from 'esbuild';
import { licenceNotices } from '../../../scripts/licence-notices.ts';

const { metafile } = await build({
  metafile: true,
  entryPoints: ['page/main.tsx', 'page/main.css', 'page/index.html', 'page/icon.svg'],
  loader: { '.html': 'copy', '.svg': 'copy' },
  outdir: 'dist/page',
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome123', 'firefox121', 'safari17.5'],
  logLevel: 'warning',
});
appendFileSync(
  'dist/THIRD-PARTY-NOTICES.txt',
  `\n${'-'.repeat(80)}\n\n${licenceNotices(Object.keys(metafile.inputs))}`,
);
