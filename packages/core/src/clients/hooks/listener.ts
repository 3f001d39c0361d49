import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { isAlive } from '../../jobs/owner.ts';
import { removeSpecialFile } from '../../process/special-file.ts';
import { isInside, messageOf, physicalPath } from '../../validation/index.ts';
import { clientProcess } from './client-process.ts';
import type { Newsroom } from './news.ts';
import { type Answer, isFolderPrivate, listSockets, type Question, SOCKET_FOLDER, socketPath } from './protocol.ts';

/** Tells each batch of news to the first hook that asks. */
class Herald {
  readonly #room: Newsroom;
  readonly #told = new Map<string, number>();
  #latestWaiter = 0;

  constructor(room: Newsroom) {
    this.#room = room;
  }

  async answer(line: string, hook: Socket): Promise<void> {
    const question: Question = JSON.parse(line);
    const { waitingSince } = question;
    this.#latestWaiter = Math.max(this.#latestWaiter, waitingSince ?? 0);
    const relieved = waitingSince !== undefined && waitingSince < this.#latestWaiter;
    const sources = relieved || !this.#serves(question) ? [] : [...this.#room.sources];
    const news = await Promise.all(sources.map((source) => source()));
    const fresh = news.flat().filter(({ topic, newest }) => newest > (this.#told.get(topic) ?? 0));
    for (const { topic, newest } of fresh) this.#told.set(topic, newest);
    const answer: Answer = { texts: fresh.map(({ text }) => text), relieved };
    hook.write(JSON.stringify(answer), (error) => {
      // The hook has given up, so the next one must be told.
      if (error) for (const { topic } of fresh) this.#told.delete(topic);
      hook.end();
    });
  }

  #serves({ conversation, roots }: Question): boolean {
    const { conversations, workspace } = this.#room;
    if (conversation && conversations.size > 0 && !conversations.has(conversation)) return false;
    return !roots?.length || !workspace || roots.some((root) => isInside(physicalPath(workspace, root), workspace));
  }
}

/** Makes the folder, clears it of what killed servers left, and sees to it that this one leaves nothing. */
function prepareFolder(ownSocket: string): void {
  mkdirSync(SOCKET_FOLDER, { recursive: true, mode: 0o700 });
  if (!isFolderPrivate()) throw new Error(`${SOCKET_FOLDER} is open to other users.`);
  for (const { path, server } of listSockets()) {
    if (server === process.pid || !isAlive({ pid: server })) removeSpecialFile(path);
  }
  process.once('exit', () => removeSpecialFile(ownSocket));
}

/** Answers hooks on a socket named for this process's client. It keeps no process alive. */
export async function listen(room: Newsroom): Promise<void> {
  const path = socketPath(clientProcess(), process.pid);
  if (process.platform !== 'win32') prepareFolder(path);
  const herald = new Herald(room);
  const server = createServer((hook) => {
    let line = '';
    const read = (text: string): void => {
      line += text;
      if (!line.endsWith('\n')) return;
      herald.answer(line, hook.off('data', read)).catch((error) => {
        console.error(`A hook went unanswered: ${messageOf(error)}`);
        hook.destroy();
      });
    };
    hook.unref().setEncoding('utf8').on('data', read);
    hook.on('error', () => {});
  });
  await once(server.listen(path).unref(), 'listening');
}
