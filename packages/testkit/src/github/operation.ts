import type { RestEndpointMethodTypes as Methods } from '@octokit/rest';
import type { User } from './records.ts';
import type { Repository } from './repository.ts';

/** Octokit's name for an endpoint, such as `issues.createComment`. */
export type Endpoint = { [Scope in keyof Methods]: `${Scope}.${keyof Methods[Scope] & string}` }[keyof Methods];

export type Arguments<Name> = Name extends `${infer Scope extends keyof Methods}.${infer Method}`
  ? Methods[Scope][Method & keyof Methods[Scope]] extends { parameters: infer Given }
    ? Given
    : never
  : never;

export interface Call<Given = Record<string, unknown>> {
  repo: Repository;
  user: User;
  /** Path, query and body together, already checked against the API description. */
  args: Given;
  /** The page that was asked for. A list that is the whole reply is paged without this. */
  page<T>(items: T[]): T[];
}

export type Operations = { [Name in Endpoint]?: (call: Call<Arguments<Name>>) => unknown };

/** A success with another status than the endpoint's usual one. */
export class Answer {
  readonly status: number;
  readonly body: unknown;

  constructor(status: number, body?: unknown) {
    this.status = status;
    this.body = body;
  }
}

interface Listing {
  since?: string;
  sort?: string;
  direction?: string;
}

export function listed<T extends { id: number; updated_at: string }>(items: T[], args: Listing, usual = 'asc'): T[] {
  const kept = items.filter((item) => !args.since || Date.parse(item.updated_at) >= Date.parse(args.since));
  kept.sort((a, b) => (args.sort === 'updated' ? a.updated_at.localeCompare(b.updated_at) : 0) || a.id - b.id);
  return (args.direction ?? usual) === 'asc' ? kept : kept.reverse();
}

/** Whether a value passes a filter that may not have been given. */
export function matches(filter: unknown, value: unknown): boolean {
  return filter === undefined || filter === value;
}
