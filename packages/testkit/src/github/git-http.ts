import { spawn } from 'node:child_process';
import type { IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { GIT_ENV } from './bare-repository.ts';
import type { User } from './records.ts';
import { Refusal } from './refusal.ts';
import type { Repository } from './repository.ts';
import type { Reply } from './rest.ts';

/** git's smart HTTP protocol, through its own CGI program. */
export async function answerGit(
  repo: Repository,
  user: User,
  request: IncomingMessage,
  url: URL,
  body: Buffer,
): Promise<Reply> {
  const [name = '', path] = url.pathname.slice(1).split(/(?:\.git)?(?=\/(?:info\/refs|git-\w+-pack)$)/);
  const isHidden = repo.settings.private && !repo.can(user.login, 'read');
  if (isHidden || name.toLowerCase() !== repo.fullName.toLowerCase()) throw new Refusal(404, 'Repository not found.');
  if (url.href.endsWith('git-receive-pack')) repo.require(user, 'write');
  else repo.followBranches();
  const backend = spawn('git', ['http-backend'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    env: {
      ...GIT_ENV,
      GIT_PROJECT_ROOT: repo.git.path,
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: user.login,
      REQUEST_METHOD: request.method,
      PATH_INFO: path,
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: request.headers['content-type'],
      CONTENT_LENGTH: String(body.length),
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
      HTTP_GIT_PROTOCOL: request.headers['git-protocol']?.toString(),
    },
  });
  // The program may answer without reading its input.
  backend.stdin.on('error', () => {}).end(body);
  const output = await buffer(backend.stdout);
  const end = output.indexOf('\r\n\r\n');
  const fields = output.subarray(0, end).toString().split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(fields.map((field) => field.split(': ')));
  return { status: Number.parseInt(Status, 10), headers, body: output.subarray(end + 4) };
}
