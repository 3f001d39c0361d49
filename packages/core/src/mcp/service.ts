import type { Command } from 'commander';
import type { InitOptions } from '../clients/index.ts';
import type { Call, Reply, Tool } from './tool.ts';

/** What a service is told about the process that it runs in. */
export interface Host<Flags = unknown> {
  readonly via: Call['via'];
  /** The command-line flags, as commander names them. */
  readonly flags: Flags;
  /** The real path of the project, if one is known. */
  readonly workspace: string | undefined;
  /** A log notification. Only a hint: no client shows it to the model. */
  notify(level: 'info' | 'warning', message: string): void;
  toolsChanged(): void;
}

export interface Service {
  /** Read at each listing and call, so it may change. */
  readonly tools: readonly Tool[];
  /** The tools that clients are shown, where that is not all of them. */
  readonly listed?: readonly Tool[];
  readonly instructions?: string;
  /** Adds to every reply, failures included. */
  amend?(reply: Reply, call: Call): Reply;
  /** Lets running work finish before the open calls are ended. */
  drain?(): Promise<void>;
  close?(): Promise<void> | void;
}

/** What an app's own commands get from the shared command line. */
export interface CommandLine<Flags> {
  readonly program: Command;
  /** Valid inside an action, once the flags are parsed. */
  host(): Host<Flags>;
  /** Opens the service, calls one tool to its end, and closes the service. Progress goes to a terminal. */
  callTool(name: string, args: Record<string, unknown>): Promise<Reply>;
  /** Prints a reply and sets the exit status from it. */
  print(reply: Reply): void;
}

export interface ServerDefinition<Flags> {
  readonly name: string;
  readonly version: string;
  readonly description: string;
  /** Whether calls are refused until a workspace is known. */
  readonly needsWorkspace: boolean;
  /** The variables that `init` has a client pass on, and the app's own flags for `init`. */
  readonly init?: InitOptions;
  /** Must be quick. It runs a second time if the workspace turns out to be one of the client's roots. */
  open(host: Host<Flags>): Promise<Service> | Service;
  /** Adds the app's own flags and commands. */
  extend?(commandLine: CommandLine<Flags>): void;
}
