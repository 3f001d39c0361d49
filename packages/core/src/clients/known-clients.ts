import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { findProgram } from '../process/find-program.ts';
import type { ClientName } from './command.ts';

/** Where a client keeps a kind of setting: relative to the project, and for the user. */
export interface Places {
  project?: string;
  user: string;
}

export interface HookFormat extends Places {
  /** The client's names for the end of a turn and the end of a tool call. */
  events: [string, string];
  /** Whether each command stands in a group of its own: `{"hooks": [{"type": "command", …}]}`. */
  grouped: boolean;
  /** Whether a hook may wait in the background and wake an idle agent. */
  wakes?: true;
  /** Whether the project's file is one that is never committed. */
  personal?: true;
  /** What the user must do before the hooks run. */
  next?: string;
}

export interface Client extends Places {
  name: ClientName;
  program?: string;
  /** The key that holds the servers. */
  key: string;
  typed?: true;
  /** How a variable gets to a server: by a reference in `env`, by its name in `env_vars`, or not at all. */
  variables: ((name: string) => string) | 'listed' | 'none';
  /** What stands for the project, in a client that does not start its servers there. */
  workspaceVariable?: string;
  /** Whether it is started from a desktop, whose `PATH` may be minimal. */
  gui?: true;
  /** A little under the time after which the client gives up on a call. */
  maxWait?: number;
  /** The setting for that time, and its units in a second. */
  timeout?: { key: string; perSecond: number };
  hooks?: HookFormat;
  next: string;
}

export interface Machine {
  platform: NodeJS.Platform;
  home: string;
  env: NodeJS.ProcessEnv;
}

function applicationData({ platform, home, env }: Machine): string {
  if (platform === 'darwin') return join(home, 'Library/Application Support');
  if (platform === 'win32') return env.APPDATA || join(home, 'AppData/Roaming');
  return env.XDG_CONFIG_HOME || join(home, '.config');
}

/** Without the empty default, an unset variable would arrive as the text of its reference. */
const shellReference = (name: string): string => `\${${name}:-}`;
const editorReference = (name: string): string => `\${env:${name}}`;
const WORKSPACE_FOLDER = `\${workspaceFolder}`;

export function knownClients(
  machine: Machine = { platform: process.platform, home: homedir(), env: process.env },
): Client[] {
  const { home, env } = machine;
  const codexHome = env.CODEX_HOME || join(home, '.codex');
  const geminiFiles = {
    project: '.gemini/settings.json',
    user: join(env.GEMINI_CLI_HOME || home, '.gemini/settings.json'),
  };
  return [
    {
      name: 'claude-code',
      program: 'claude',
      project: '.mcp.json',
      user: join(env.CLAUDE_CONFIG_DIR || home, '.claude.json'),
      key: 'mcpServers',
      typed: true,
      variables: shellReference,
      maxWait: 1700,
      hooks: {
        project: '.claude/settings.local.json',
        user: join(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), 'settings.json'),
        events: ['Stop', 'PostToolUse'],
        grouped: true,
        wakes: true,
        personal: true,
      },
      next: "Restart Claude Code. It asks once before it starts a project's servers.",
    },
    {
      name: 'codex',
      program: 'codex',
      project: '.codex/config.toml',
      user: join(codexHome, 'config.toml'),
      key: 'mcp_servers',
      variables: 'listed',
      maxWait: 280,
      timeout: { key: 'tool_timeout_sec', perSecond: 1 },
      hooks: {
        project: '.codex/hooks.json',
        user: join(codexHome, 'hooks.json'),
        events: ['Stop', 'PostToolUse'],
        grouped: true,
        next: 'Codex runs new hooks once you have approved them under /hooks.',
      },
      next: "Restart Codex. It reads a project's config only if you trust the project.",
    },
    {
      name: 'gemini',
      program: 'gemini',
      ...geminiFiles,
      key: 'mcpServers',
      variables: shellReference,
      maxWait: 580,
      timeout: { key: 'timeout', perSecond: 1000 },
      hooks: { ...geminiFiles, events: ['AfterAgent', 'AfterTool'], grouped: true },
      next: 'Restart Gemini CLI. It starts servers only in a folder that you trust.',
    },
    {
      name: 'vscode',
      program: 'code',
      project: '.vscode/mcp.json',
      user: join(applicationData(machine), 'Code/User/mcp.json'),
      key: 'servers',
      typed: true,
      variables: editorReference,
      workspaceVariable: WORKSPACE_FOLDER,
      gui: true,
      next: 'In VS Code, start it from "MCP: List Servers".',
    },
    {
      name: 'cursor',
      program: 'cursor',
      project: '.cursor/mcp.json',
      user: join(home, '.cursor/mcp.json'),
      key: 'mcpServers',
      typed: true,
      variables: editorReference,
      workspaceVariable: WORKSPACE_FOLDER,
      gui: true,
      maxWait: 50,
      hooks: {
        project: '.cursor/hooks.json',
        user: join(home, '.cursor/hooks.json'),
        events: ['stop', 'postToolUse'],
        grouped: false,
      },
      next: "Restart Cursor, and switch it on in Cursor's MCP settings.",
    },
    {
      name: 'claude-desktop',
      user: join(applicationData(machine), 'Claude/claude_desktop_config.json'),
      key: 'mcpServers',
      variables: 'none',
      gui: true,
      maxWait: 50,
      next: 'Quit Claude Desktop and open it again.',
    },
  ];
}

/** A client that has run has a folder of its own; one that has not may still be on `PATH`. */
export function isInstalled({ program, user, hooks }: Client): boolean {
  return existsSync(dirname(hooks?.user ?? user)) || Boolean(program && findProgram(program, process.cwd()));
}
