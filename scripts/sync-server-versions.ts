// Changesets knows only package.json. The MCP registry wants the same version in server.json, twice.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

for (const app of readdirSync('apps')) {
  const { version } = JSON.parse(readFileSync(`apps/${app}/package.json`, 'utf8'));
  const path = `apps/${app}/server.json`;
  writeFileSync(path, readFileSync(path, 'utf8').replace(/"version": "[^"]*"/g, `"version": "${version}"`));
}
