import { clip, requireWorkspace } from '../validation/index.ts';
import { invoke } from './invoke.ts';
import type { Host, ServerDefinition, Service } from './service.ts';
import { onStopSignal } from './shutdown.ts';
import type { Reply } from './tool.ts';
import { ToolCall } from './tool-call.ts';

const CLEAR_LINE = '\r\x1b[K';

function showProgress(message: string): void {
  const line = message.replace(/\p{Cc}+/gu, ' ');
  process.stderr.write(`${CLEAR_LINE}${clip(line, (process.stderr.columns || 80) - 1)}`);
}

export async function withService<Flags, Result>(
  definition: ServerDefinition<Flags>,
  host: Host<Flags>,
  use: (service: Service) => Promise<Result> | Result,
): Promise<Result> {
  const service = await definition.open(host);
  try {
    return await use(service);
  } finally {
    await service.close?.();
  }
}

/** Runs one tool to its end for a person or a script. Ctrl-C cancels it. */
export function callFromTerminal<Flags>(
  definition: ServerDefinition<Flags>,
  host: Host<Flags>,
  name: string,
  argumentsFor: (service: Service) => Record<string, unknown>,
): Promise<Reply> {
  if (definition.needsWorkspace) requireWorkspace(host.workspace);
  return withService(definition, host, async (service) => {
    const { isTTY } = process.stderr;
    const call = new ToolCall('cli', Infinity, isTTY ? showProgress : undefined);
    onStopSignal(() => call.abort());
    const reply = await invoke(service.tools, name, argumentsFor(service), call);
    call.endProgress();
    if (isTTY) process.stderr.write(CLEAR_LINE);
    if (!call.signal.aborted) {
      await call.delivered();
      return reply;
    }
    await call.lost();
    return { ...reply, exitCode: 130 };
  });
}

export function printReply(reply: Reply): void {
  process.stdout.write(`${reply.text}\n`);
  process.exitCode = reply.exitCode ?? (reply.isError ? 1 : 0);
}
