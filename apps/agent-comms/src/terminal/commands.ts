import { userInfo } from 'node:os';
import { type CommandLine, wholeNumber } from '@troika-mcp/core/mcp';
import { RoomsAPI } from '../library/rooms-api.ts';
import type { Flags } from '../service.ts';
import { send, showRooms, watch } from './chat.ts';
import { exportStore, importPath } from './transfer.ts';

const loginName = (): string =>
  userInfo()
    .username.replace(/[^\w-]/g, '_')
    .slice(0, 50);

/** The flag and the commands for people. */
export function addCommands({ program, host }: CommandLine<Flags>): void {
  const person = (): string => host().flags.agent ?? loginName();
  const withApi = async (use: (api: RoomsAPI) => Promise<void>): Promise<void> => {
    const api = new RoomsAPI();
    await use(api).finally(() => api.close());
  };

  program.option('--agent <name>', 'the default agentName (for rooms, watch, send and ui: your login name)');

  program
    .command('rooms')
    .description('list the rooms')
    .action(() => withApi((api) => showRooms(api, person())));

  program
    .command('watch')
    .description('print messages as they arrive, without consuming them')
    .argument('[room]', 'default: every room that you can see, and your direct messages')
    .option('--last <count>', 'earlier messages to show first', wholeNumber(0, 1000), 20)
    .option('--json', 'one JSON object a line')
    .action((roomName: string | undefined, { last, json }: { last: number; json?: true }) =>
      withApi((api) => watch(api, { agentName: person(), roomName, last }, json === true)),
    );

  program
    .command('send')
    .description('send a message, entering the room if need be')
    .argument('<room>', 'a room, or @NAME for a direct message')
    .argument('<message...>', 'the text, or - to read it from standard input')
    .option('--reply-to <id>', 'the message that this answers')
    .action((place: string, words: string[], { replyTo }: { replyTo?: string }) =>
      withApi((api) => send(api, { agentName: person(), replyTo }, place, words)),
    );

  program
    .command('ui')
    .description('serve a live page of the rooms, on this machine only')
    .option('--port <number>', 'default: a free one', wholeNumber(1, 65_535))
    .action(async ({ port = 0 }: { port?: number }) => (await import('../ui/command.ts')).serveUi(person(), port));

  program
    .command('export')
    .description('write the whole store as JSON Lines, private rooms and direct messages too')
    .argument('[file]', 'a new file (default: standard output)')
    .action((file: string | undefined) => withApi((api) => exportStore(api, file)));

  program
    .command('import')
    .description('read an export, or a data folder of agent-communication-mcp')
    .argument('<path>')
    .action((path: string) => withApi((api) => importPath(api, path)));
}
