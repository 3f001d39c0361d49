import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Ajv } from 'ajv';
import * as z from 'zod';
import { type Loopback, listen, sendJson } from '../loopback.ts';
import { PromptCache } from './prompt-cache.ts';
import { requestFaults } from './refusals.ts';
import { sendError, sendTurn } from './reply.ts';
import { describeRequest, type ModelRequest, messagesBody } from './request.ts';
import type { Script, Turn } from './turn.ts';

/** The Anthropic API on loopback, answering from a script. */
export class Model {
  readonly apiKey: string = 'scripted-model-key';
  /** Any other id is answered with 404. */
  readonly models: string[] = ['claude-opus-5-6', 'claude-sonnet-5-6', 'claude-haiku-5-5'];
  /** Every valid request to the Messages API, in order of arrival. */
  readonly requests: ModelRequest[] = [];
  /** Requests that the real API would refuse, and those that the script could not answer. Expect none. */
  readonly problems: string[] = [];
  /** May be replaced at any time. A list is used up as it is played. */
  script: Script;
  /** How long a turn takes unless it says otherwise. */
  delayMs: number;
  readonly #server: Loopback;
  readonly #cache = new PromptCache();
  readonly #ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false });

  constructor(server: Loopback, script: Script, delayMs: number) {
    this.#server = server;
    this.script = script;
    this.delayMs = delayMs;
  }

  get url(): string {
    return this.#server.url;
  }

  get env(): { ANTHROPIC_BASE_URL: string; ANTHROPIC_API_KEY: string } {
    return { ANTHROPIC_BASE_URL: this.url, ANTHROPIC_API_KEY: this.apiKey };
  }

  close(): Promise<void> {
    return this.#server.close();
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const key = request.headers['x-api-key'] ?? request.headers.authorization?.replace('Bearer ', '');
    if (key !== this.apiKey) return sendError(response, 401, 'invalid x-api-key');
    const route = `${request.method} ${new URL(request.url ?? '', this.url).pathname}`;
    const models = this.models.map((id) => ({ type: 'model', id }));
    if (route === 'GET /v1/models') return sendJson(response, 200, { data: models, has_more: false });
    const model = models.find(({ id }) => route === `GET /v1/models/${id}`);
    if (model) return sendJson(response, 200, model);
    if (route !== 'POST /v1/messages') return sendError(response, 404, `Not found: ${route}`);
    const sent = await json(request);
    try {
      await this.#answer(sent, response);
    } catch (error) {
      const message = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
      this.problems.push(message);
      sendError(response, 400, message);
    }
  }

  async #answer(sent: unknown, response: ServerResponse): Promise<void> {
    const body = messagesBody.parse(sent);
    if (!this.models.includes(body.model)) return sendError(response, 404, `model: ${body.model}`);
    const [fault] = requestFaults(body);
    if (fault) throw new Error(fault);
    const request = describeRequest(body);
    this.requests.push(request);
    const turn = await this.#play(request);
    await sleep(turn.delayMs ?? this.delayMs, undefined, { ref: false });
    if (turn.error) sendError(response, turn.error, `Scripted ${turn.error}`, turn.retryAfter);
    else sendTurn(response, body, turn, this.#cache.charge(body));
  }

  async #play(request: ModelRequest): Promise<Turn> {
    const turn = Array.isArray(this.script) ? this.script.shift() : await this.script(request);
    if (!turn) throw new Error(`The script has no turn ${request.turn} for: ${request.prompt.slice(0, 200)}`);
    const schema = request.body.output_config?.format?.schema;
    if (schema && turn.json !== undefined && !this.#ajv.validate(schema, turn.json)) {
      throw new Error(`The scripted output does not fit the request's schema: ${this.#ajv.errorsText()}`);
    }
    return turn;
  }
}

export async function startModel(script: Script = [], { delayMs = 0 }: { delayMs?: number } = {}): Promise<Model> {
  const server = await listen((request, response) => model.handle(request, response));
  const model: Model = new Model(server, script, delayMs);
  return model;
}
