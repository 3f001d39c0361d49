import { setTimeout as delay } from 'node:timers/promises';
import * as z from 'zod';
import { defineTool, jsonReply, runServer } from '../../src/mcp/index.ts';
import { TroikaError } from '../../src/validation/index.ts';

const annotations = { readOnlyHint: true, destructiveHint: false };
const events = [];

const tool = (name, shape, handler) =>
  defineTool({ name, description: `The ${name} tool. More.`, input: z.object(shape), annotations, handler });

await runServer({
  name: 'fixture',
  version: '1.2.3',
  description: 'A server for tests.',
  needsWorkspace: true,
  open: (host) => ({
    instructions: 'Be brief.',
    tools: [
      tool(
        'show',
        {
          roomName: z.string().max(50),
          limit: z.int().min(1).max(9).default(3).describe('How many'),
          loud: z.boolean().optional(),
          tags: z.array(z.string()).optional(),
          profile: z.object({ role: z.string() }).optional(),
          root: z.string().optional(),
          constructor: z.string().optional(),
        },
        (args) => jsonReply(args),
      ),
      tool('where', {}, () => ({ text: host.workspace })),
      tool('refuse', {}, () => {
        throw new TroikaError('NOT_TODAY', 'It is closed.', { next: 'Come back tomorrow.' });
      }),
      tool('crash', {}, () => null.boom),
      tool('ramble', { whole: z.boolean() }, ({ whole }) => ({ text: 'x'.repeat(50_000), whole })),
      tool('take', { ms: z.int().default(0) }, async ({ ms }, call) => {
        call.onDelivered(() => events.push('delivered'));
        call.onLost(() => events.push('lost'));
        call.progress('during');
        setTimeout(() => call.progress('after'), ms + 20);
        await delay(ms, undefined, { signal: call.signal });
        return { text: 'taken' };
      }),
      tool('events', {}, () => jsonReply(events)),
    ],
  }),
});
