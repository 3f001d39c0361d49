import { randomBytes } from 'node:crypto';
import { ToolClient } from '@troika-mcp/core/mcp/client';
import { TroikaError } from '@troika-mcp/core/validation';
import manifest from '../../package.json' with { type: 'json' };
import { AGENTS, type AgentName } from '../agents/agent.ts';
import { APP, variable } from '../settings/environment.ts';
import { findComms } from './find-comms.ts';

const CALL_TIMEOUT_MS = 15_000;
/** One post may find its seat gone, the room deleted and its name taken. */
const ATTEMPTS = 4;
/** What agent-comms needs to find the same rooms as the client's own copy does. */
const SHARED_VARIABLES = /^(?:AGENT_COMM_|PG|NODE_EXTRA_CA_CERTS$)/;

const ROLES: Record<string, string> = {
  issue: 'triage',
  coordinator: 'coordinator',
  codegen: 'developer',
  review: 'reviewer',
  pr: 'pull requests',
  deployment: 'deployment',
};

export interface Post {
  /** Lets it be sent again when no answer came, and still appear once. */
  id: string;
  agent: AgentName;
  message: string;
  metadata: object;
}

/** The names of agents whose own has been taken by another process. */
export type Aliases = Map<AgentName, string>;

/** The agents' seats in one room, through an agent-comms process of their own. */
export class RoomLink {
  readonly #roomName: string;
  readonly #client: ToolClient;
  readonly #seated = new Set<AgentName>();
  readonly #aliases: Aliases;

  constructor(roomName: string, aliases: Aliases) {
    this.#roomName = roomName;
    this.#aliases = aliases;
    const shared = Object.keys(process.env).filter((name) => SHARED_VARIABLES.test(name) && variable(name));
    this.#client = new ToolClient({
      identity: { name: APP, version: manifest.version },
      command: process.execPath,
      args: [findComms()],
      env: Object.fromEntries(shared.map((name) => [name, String(variable(name))])),
      timeoutMs: CALL_TIMEOUT_MS,
    });
  }

  async send({ id: clientMessageId, agent, message, metadata }: Post): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        if (!this.#seated.has(agent)) await this.#enter(agent);
        return await this.#call('send_message', { agentName: this.#nameOf(agent), message, metadata, clientMessageId });
      } catch (error) {
        if (attempt === ATTEMPTS || !(error instanceof TroikaError)) throw error;
        this.#seated.delete(agent);
        if (error.code === 'NAME_TAKEN')
          this.#aliases.set(agent, `${AGENTS[agent].title}-${randomBytes(3).toString('hex')}`);
        else if (error.code === 'ROOM_NOT_FOUND') await this.#create();
        else if (error.code !== 'AGENT_NOT_IN_ROOM') throw error;
      }
    }
  }

  /** An alias is never used again, so it gives up its seat. */
  async leave(): Promise<void> {
    for (const agentName of this.#aliases.values()) await this.#call('leave_room', { agentName }).catch(() => {});
  }

  close(graceMs?: number): Promise<void> {
    return this.#client.close(graceMs);
  }

  #nameOf(agent: AgentName): string {
    return this.#aliases.get(agent) ?? AGENTS[agent].title;
  }

  async #enter(agent: AgentName): Promise<void> {
    const description = `An agent of ${APP}. It posts progress, and reads no messages.`;
    const profile = { role: ROLES[agent], description, capabilities: [AGENTS[agent].authority] };
    await this.#call('enter_room', { agentName: this.#nameOf(agent), profile });
    this.#seated.add(agent);
  }

  async #create(): Promise<void> {
    await this.#call('create_room', { description: `Progress and escalations from ${APP}` }).catch((error) => {
      if (error.code !== 'ROOM_ALREADY_EXISTS') throw error;
    });
  }

  async #call(tool: string, args: object): Promise<void> {
    const reply = await this.#client.call(`agent_communication_${tool}`, { roomName: this.#roomName, ...args });
    if (reply.isError) throw new TroikaError(reply.text.split(':', 1).join(''), reply.text);
  }
}
