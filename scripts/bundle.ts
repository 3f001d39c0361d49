// Bundles the package in the current folder: `tsx bundle.ts [--outdir FOLDER] [--external NAME]… ENTRY…`.
// Its `dependencies` stay outside for npm to install; all else that it imports goes into `dist`.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { build, type Plugin } from 'esbuild';
import { licenceNotices } from './licence-notices.ts';

const manifest: { dependencies?: Record<string, string> } = JSON.parse(readFileSync('package.json', 'utf8'));
const { values: flags, positionals: entryPoints } = parseArgs({
  allowPositionals: true,
  options: {
    outdir: { type: 'string', default: 'dist' },
    external: { type: 'string', multiple: true, default: Object.keys(manifest.dependencies ?? {}) },
  },
});

/** The SDK's validator checks only the answers to elicitation, which no server here asks for. */
const withoutAjv: Plugin = {
  name: 'without-ajv',
  setup: ({ onLoad }) =>
    onLoad({ filter: /validation[\\/]ajv-provider\.js$/ }, () => ({
      contents: 'export class AjvJsonSchemaValidator {}',
    })),
};

/** The SDK builds a schema for every message of the protocol as it loads. Marked as pure, the unused ones are dropped. */
const withoutUnusedSchemas: Plugin = {
  name: 'without-unused-schemas',
  setup: ({ onLoad }) =>
    onLoad({ filter: /sdk[\\/]dist[\\/]esm[\\/]types\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(
        /^((?:export )?const \w+Schema = )(.*?);(?=\n[a-z/])/gms,
        '$1/* @__PURE__ */ (() => $2)();',
      ),
    })),
};

rmSync(flags.outdir, { recursive: true, force: true });
const { metafile } = await build({
  metafile: true,
  entryPoints,
  outdir: flags.outdir,
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  // Each dynamic import becomes a chunk that is read on first use.
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // jsonc-parser's `main` is a UMD file that cannot be bundled.
  mainFields: ['module', 'main'],
  external: flags.external,
  minifyWhitespace: true,
  minifySyntax: true,
  // Node prints the whole source line of an uncaught error.
  lineLimit: 200,
  // Bundled CommonJS packages still call `require` for Node's own modules.
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  plugins: [withoutAjv, withoutUnusedSchemas],
  logLevel: 'warning',
});
writeFileSync(join(flags.outdir, 'THIRD-PARTY-NOTICES.txt'), licenceNotices(Object.keys(metafile.inputs)));
