import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../process/find-program.ts';

/** An unrelated program may have the same name, and must not be run. */
function isScriptOf(name: string, path: string): boolean {
  try {
    return (
      JSON.parse(readFileSync(join(realpathSync(path), '../../package.json'), 'utf8')).name === `@troika-mcp/${name}`
    );
  } catch {
    return false;
  }
}

/** Another server's entry point: beside this one's, as in a checkout or a `node_modules`, or else on `PATH`. */
export function findServerScript(name: string, ownScript: string): string | undefined {
  const places = [join(ownScript, '../../..', name, 'dist/main.js'), findProgram(name, process.cwd())];
  return places.find((path) => path !== undefined && isScriptOf(name, path));
}
