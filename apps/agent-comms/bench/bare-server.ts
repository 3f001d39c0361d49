import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as z from 'zod';

/** The least that a message board needs: no members, counts or stored read marks. */
export interface Board {
  add(message: string): Promise<unknown> | unknown;
  after(id: number): Promise<{ id: number }[]> | { id: number }[];
  onWake(wake: () => void): void;
}

export async function serveBare(board: Board): Promise<void> {
  const server = new McpServer({ name: 'bare', version: '0' });
  const reply = (data: unknown) => ({ content: [{ type: 'text' as const, text: JSON.stringify(data) }] });
  let seen = 0;
  let wake = (): void => {};
  board.onWake(() => wake());

  server.registerTool(
    'agent_communication_send_message',
    { inputSchema: { message: z.string() } },
    async ({ message }) => reply({ id: await board.add(message) }),
  );
  server.registerTool('agent_communication_wait_for_messages', { inputSchema: {} }, async () => {
    for (;;) {
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const messages = await board.after(seen);
      seen = messages.at(-1)?.id ?? seen;
      if (messages.length > 0) return reply({ messages });
      await woken;
    }
  });
  process.stdin.once('end', () => process.exit(0));
  await server.connect(new StdioServerTransport());
}
