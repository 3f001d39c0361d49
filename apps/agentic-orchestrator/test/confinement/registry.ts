import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { tempFolder } from '@troika-mcp/testkit';
import { onTestFinished } from 'vitest';

/** An npm registry on loopback. Each package leaves a file `built` when its install script runs. */
export async function startRegistry(names, advisories = {}, programs = {}) {
  const tarballs = new Map(
    names.map((name) => {
      const cwd = tempFolder({
        'package/package.json': {
          name,
          version: '1.0.0',
          bin: programs[name],
          scripts: { postinstall: 'touch built' },
        },
        'package/index.js': `module.exports = '${name}';`,
        ...(programs[name] && { 'package/run.sh': '#!/bin/sh\necho 1 passed' }),
      });
      return [name, execFileSync('tar', ['-cz', 'package'], { cwd })];
    }),
  );
  const registry = { url: '', requests: [], isAuditUp: true };
  const server = createServer((request, response) => {
    registry.requests.push(request);
    const json = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (request.method === 'POST') return registry.isAuditUp ? json(200, advisories) : json(503, {});
    const name = request.url.split('/')[1];
    const tarball = tarballs.get(name);
    if (!tarball) return json(404, {});
    if (request.url.endsWith('.tgz')) return response.end(tarball);
    const dist = {
      tarball: `${registry.url}${name}/-/${name}-1.0.0.tgz`,
      integrity: `sha512-${createHash('sha512').update(tarball).digest('base64')}`,
    };
    return json(200, {
      name,
      'dist-tags': { latest: '1.0.0' },
      versions: { '1.0.0': { name, version: '1.0.0', bin: programs[name], hasInstallScript: true, dist } },
    });
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  registry.url = `http://127.0.0.1:${server.address().port}/`;
  return registry;
}
