import { text } from 'node:stream/consumers';
import { type Loopback, listen, sendJson } from '../../packages/testkit/src/loopback.ts';
import type { Model } from '../../packages/testkit/src/model/index.ts';
import type { Agent, Move } from './agents/agent.ts';

/** Yields the model's moves, and gets back the whole of each request that follows. */
export type Script = AsyncGenerator<Move, Move, string>;

export interface ScriptedModel extends Loopback {
  /** Throws unless the script has run to its end, and no further. */
  assertFinished(): void;
  /** Resolves when the script has ended or failed. */
  ended: Promise<void>;
}

/** The orchestrator inherits Claude Code's address for the model, so its requests are handed to `analyst`. */
export async function startScriptedModel(agent: Agent, script: Script, analyst?: Model): Promise<ScriptedModel> {
  let turns = 0;
  let isDone = false;
  let failure: unknown;
  let end = (): void => {};
  const ended = new Promise<void>((resolve) => {
    end = resolve;
  });

  const play = async (request: string): Promise<Move> => {
    try {
      if (isDone) throw new Error(`${agent.name} went on after the script had ended.`);
      const { value, done = false } = await script.next(request);
      isDone = done;
      return value;
    } catch (error) {
      failure ??= error;
      return undefined;
    } finally {
      if (isDone || failure) end();
    }
  };

  const server = await listen(async (request, response) => {
    const isOrchestrator =
      request.url?.startsWith('/v1/messages') && !request.headers['user-agent']?.includes('claude');
    if (analyst && isOrchestrator) return analyst.handle(request, response);
    const body = await text(request);
    if (!agent.route.test(String(request.url).replace(/\?.*/, ''))) return sendJson(response, 404, {});
    // A request that offers no tools is a side job, such as a title for the conversation.
    const move = JSON.parse(body).tools?.length > 0 ? await play(body) : undefined;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of agent.events(move, `turn_${++turns}`)) {
      response.write(`${'type' in event ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });

  const assertFinished = (): void => {
    if (failure || !isDone)
      throw failure ?? new Error(`${agent.name} stopped after ${turns} turns, with the script unfinished.`);
  };
  return { ...server, ended, assertFinished };
}
