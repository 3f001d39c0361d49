import type { Project } from '../project.ts';

/** What the scripted model does next: call a tool, or with `undefined` end its turn. */
export type Move = { server: string; tool: string; input: object } | undefined;

/** A coding agent's command line, and as much of its model's API as a script needs. */
export interface Agent {
  /** Its name for `init --client`. */
  name: string;
  /** The path of its requests for a turn. */
  route: RegExp;
  /** Points it at the model, switches its telemetry off, and returns the words that run one prompt. */
  prepare(project: Project, modelUrl: string): [string, ...string[]];
  /** The server-sent events that make the move. */
  events(move: Move, id: string): object[];
}
