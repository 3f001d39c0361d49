import { fileURLToPath } from 'node:url';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { findWorkspace, messageOf, requireWorkspace, workspaceAt } from '../validation/index.ts';
import { listingOf } from './input-schema.ts';
import { errorReply, invoke } from './invoke.ts';
import { noValidator } from './no-validator.ts';
import { OpenCalls } from './open-calls.ts';
import type { ServerDefinition, Service } from './service.ts';
import { shutDown, stopRequested } from './shutdown.ts';
import { StdioTransport } from './stdio-transport.ts';
import type { Call, Reply } from './tool.ts';

const ROOTS_TIMEOUT_MS = 3000;

export interface CommonFlags {
  root?: string;
  maxWait?: number;
}

async function firstRoot(server: Server): Promise<string | undefined> {
  if (!server.getClientCapabilities()?.roots) return undefined;
  try {
    const [root] = (await server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS })).roots;
    return root && workspaceAt(fileURLToPath(root.uri));
  } catch (error) {
    console.error(`The client's roots could not be used: ${messageOf(error)}`);
    return undefined;
  }
}

/** Serves on stdio until the input ends or a signal arrives, then lets the service finish. */
export async function serve<Flags>(definition: ServerDefinition<Flags>, flags: Flags & CommonFlags): Promise<void> {
  const stop = stopRequested();
  let server: Server | undefined;
  let workspace = findWorkspace(flags.root);
  const open = (): Promise<Service> | Service =>
    definition.open({
      via: 'mcp',
      flags,
      workspace,
      notify: (level, data) =>
        void server?.sendLoggingMessage({ level, logger: definition.name, data }).catch(() => {}),
      toolsChanged: () => void server?.sendToolListChanged().catch(() => {}),
    });
  let service = await open();

  const sdk = new Server(
    { name: definition.name, version: definition.version },
    {
      capabilities: { tools: { listChanged: true }, logging: {} },
      instructions: service.instructions,
      jsonSchemaValidator: noValidator,
    },
  );

  let rootSearch: Promise<void> | undefined;
  const adoptClientRoot = async (): Promise<void> => {
    workspace = await firstRoot(sdk);
    if (workspace === undefined) return;
    await service.close?.();
    service = await open();
  };
  const workspaceSettled = (): Promise<void> | undefined => {
    if (workspace === undefined && definition.needsWorkspace) rootSearch ??= adoptClientRoot();
    return rootSearch;
  };

  const answer = async (name: string, args: unknown, call: Call): Promise<Reply> => {
    try {
      const settling = workspaceSettled();
      if (settling) await settling.then(() => call.signal.throwIfAborted());
      if (definition.needsWorkspace) requireWorkspace(workspace);
      const reply = await invoke(service.tools, name, args, call);
      return service.amend?.(reply, call) ?? reply;
    } catch (error) {
      return errorReply(error, call);
    }
  };
  const transport: StdioTransport = new StdioTransport((message) => calls.take(message));
  const maxWaitMs = (flags.maxWait ?? Infinity) * 1000;
  const calls = new OpenCalls({ maxWaitMs, answer, write: (message) => transport.write(message) });

  sdk.setRequestHandler(ListToolsRequestSchema, async () => {
    await workspaceSettled();
    return { tools: (service.listed ?? service.tools).map(listingOf) };
  });
  await sdk.connect(transport);
  server = sdk;

  await stop;
  await shutDown(service, calls);
}
