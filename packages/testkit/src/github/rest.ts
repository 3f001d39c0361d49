import type { Headers } from '../loopback.ts';
import { bodyFault, type Match, parameterFault } from './contract.ts';
import { Answer, type Call } from './operation.ts';
import { type OperationName, operations } from './operations/index.ts';
import type { User } from './records.ts';
import { Refusal } from './refusal.ts';
import type { Repository } from './repository.ts';

export interface Reply {
  status: number;
  headers?: Headers;
  /** JSON, or bytes from git. */
  body?: unknown;
}

/** A request that departs from GitHub's description: always a fault in the client. */
export class InvalidRequest extends Refusal {}

export function perform(name: OperationName, call: Call): unknown {
  return (operations[name] as (call: Call) => unknown)(call);
}

function pageOf<T>(items: T[], url: URL, headers: Headers): T[] {
  const size = Math.min(Number(url.searchParams.get('per_page')) || 30, 100);
  const page = Number(url.searchParams.get('page')) || 1;
  const last = Math.ceil(items.length / size);
  const relations = { ...(page > 1 && { prev: page - 1, first: 1 }), ...(page < last && { next: page + 1, last }) };
  const links = Object.entries(relations).map(([relation, number]) => {
    const target = new URL(url);
    target.searchParams.set('page', String(number));
    return `<${target}>; rel="${relation}"`;
  });
  if (links.length > 0) headers.link = links.join(', ');
  return items.slice((page - 1) * size, page * size);
}

export function answerRest(repo: Repository, user: User, match: Match, url: URL, body: object): Reply {
  const { name, route } = match;
  const parameters = { ...Object.fromEntries(url.searchParams), ...match.parameters };
  const fault = parameterFault(route.parameters, parameters) ?? (route.body && bodyFault(route.body, body));
  if (fault) throw new InvalidRequest(422, `Invalid request. ${fault}`);
  if (parameters.owner) {
    const isHidden = repo.settings.private && !repo.can(user.login, 'read');
    const isOther = `${parameters.owner}/${parameters.repo}`.toLowerCase() !== repo.fullName.toLowerCase();
    if (isHidden || isOther) throw new Refusal(404, 'Not Found');
  }
  const headers: Headers = {};
  const page = <T>(items: T[]): T[] => pageOf(items, url, headers);
  const result = perform(name, { repo, user, args: { ...parameters, ...body }, page });
  const usual = Array.isArray(result) && route.method === 'GET' ? page(result) : result;
  const answer = result instanceof Answer ? result : new Answer(Number(Object.keys(route.replies)[0]), usual);
  // A copy, so that a reply which is held shows the moment at which it was made.
  const sent = answer.body === undefined ? undefined : JSON.parse(JSON.stringify(answer.body));
  const schema = route.replies[answer.status];
  const mismatch = schema === undefined ? `status ${answer.status}` : schema && bodyFault(schema, sent);
  if (mismatch) throw new Error(`The stand-in's reply departs from GitHub's description: ${mismatch}`);
  return { status: answer.status, headers, body: sent };
}
