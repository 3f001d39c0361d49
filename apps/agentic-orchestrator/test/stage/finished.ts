import type { RealClient, ToolResult } from '@troika-mcp/testkit';

/** Calls a tool, and waits for its job as a client would. `data` is the JSON in its result, if there is any. */
export async function finished(
  client: Pick<RealClient, 'call'>,
  tool: string,
  args: Record<string, unknown>,
): Promise<ToolResult & { data: unknown }> {
  let reply = await client.call(tool, args);
  const id = /still running as (\S+)\./.exec(reply.text)?.[1];
  if (id) reply = await client.call('agentic_await', { id });
  const json = reply.text.split('\n').find((line) => line.startsWith('{'));
  return { ...reply, data: json && JSON.parse(json) };
}
