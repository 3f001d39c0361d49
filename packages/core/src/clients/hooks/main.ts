// The hook: a script of its own, which clients run after every tool call. It loads nothing that it can do without.
import { readFileSync, writeSync } from 'node:fs';
import { clientProcess } from './client-process.ts';
import { dialectFor, type HookInput } from './dialects.ts';
import { endsProlongedTurn, markProlonged } from './prolonged.ts';
import { type Answer, listSockets, type Question } from './protocol.ts';

const ANSWER_TIMEOUT_MS = 2000;
const IDLE_POLL_MS = 1000;
/** The exit status with which Claude Code wakes its agent and shows it stderr. */
const WAKE = 2;

/** A server that is gone or stuck has no news. */
function ask(path: string, question: Question): Promise<Answer> {
  return new Promise((resolve) => {
    const socket = process.getBuiltinModule('node:net').connect(path);
    let received = '';
    socket.setEncoding('utf8').setTimeout(ANSWER_TIMEOUT_MS, () => socket.destroy());
    socket.on('data', (text) => {
      received += text;
    });
    socket
      .on('error', () => {})
      .on('close', () => resolve(received.endsWith('}') ? JSON.parse(received) : { texts: [] }));
    socket.write(`${JSON.stringify(question)}\n`);
  });
}

async function askServersOf(client: number, question: Question): Promise<Answer> {
  const own = listSockets().filter((socket) => socket.client === client);
  const answers = await Promise.all(own.map(({ path }) => ask(path, question)));
  return { texts: answers.flatMap(({ texts }) => texts), relieved: answers.some(({ relieved }) => relieved) };
}

/** Finding the client takes a process of its own on some systems, which a known parent or an empty folder saves. */
function clientWithServers(): number | undefined {
  const clients = listSockets().map(({ client }) => client);
  if (clients.length === 0) return undefined;
  const client = clients.includes(process.ppid) ? process.ppid : clientProcess();
  return clients.includes(client) ? client : undefined;
}

/** Stays after the turn has ended, until there is news, a later turn has ended, or the servers are gone. */
async function wakeOnNews(client: number): Promise<void> {
  const waitingSince = Date.now();
  while (clientWithServers() === client) {
    await new Promise((resolve) => setTimeout(resolve, IDLE_POLL_MS));
    const { texts, relieved } = await askServersOf(client, { waitingSince });
    if (texts.length > 0) {
      writeSync(2, texts.join('\n'));
      process.exit(WAKE);
    }
    if (relieved) return;
  }
}

async function waitWhileIdle(input: HookInput, client: number): Promise<void> {
  // Without a terminal, and in other clients that read Claude Code's settings, the turn would wait for this hook.
  if (process.env.CLAUDE_CODE_ENTRYPOINT === 'cli' && !input.workspace_roots) await wakeOnNews(client);
}

async function main(): Promise<void> {
  const input: HookInput = JSON.parse(readFileSync(0, 'utf8').trim());
  const client = clientWithServers();
  if (!client) return;
  const needsMark = input.hook_event_name === 'AfterAgent';
  const dialect = needsMark && endsProlongedTurn(client) ? undefined : dialectFor(input);
  if (!dialect) return;
  if (process.argv.includes('--idle')) return waitWhileIdle(input, client);
  const { texts } = await askServersOf(client, { roots: input.workspace_roots, conversation: input.session_id });
  if (texts.length === 0) return;
  if (needsMark) markProlonged(client);
  writeSync(1, JSON.stringify(dialect(texts.join('\n'))));
}

// No failure here is worth disturbing the agent, so the status stays 0.
main().catch((error) => writeSync(2, `troika-hook: ${error}\n`));
