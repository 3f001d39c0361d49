import { formatProblem, JsonFile, TroikaError } from '@troika-mcp/core/validation';
import * as z from 'zod';
import { actionsSchema } from '../actions/actions-config.ts';
import { labelsSchema } from '../agents/issue/label-set.ts';
import { environmentsSchema } from '../deployment/environments.ts';
import { escalationSchema } from '../escalation/roles.ts';
import { readBlob } from '../git/commit-files.ts';
import type { Repository } from '../git/run-git.ts';
import { checksSchema } from '../review/checks-config.ts';

export const CONFIG_PATH = '.agentic/config.json';

const CONFIG_LIMIT = 256 * 1024;

const model = (id: string): z.ZodDefault<z.ZodString> => z.string().trim().min(1).default(id);
const SONNET = 'claude-sonnet-5-6';

const configSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z.literal(1).default(1).describe('The format of this file.'),
    models: z
      .strictObject({
        issue: model('claude-haiku-5-5'),
        coordinator: model(SONNET),
        codegen: model(SONNET),
        review: model(SONNET),
        pr: model(SONNET),
      })
      .prefault({})
      .describe('The model of each agent.'),
    limits: z
      .strictObject({
        stepsPerTask: z.int().min(1).max(1000).default(100).describe('Model turns for one coding task.'),
        minutesPerTask: z.number().positive().max(1440).default(30),
        tokensPerRun: z.int().min(1).default(2_000_000).describe('Input, output and cache writes; not cache reads.'),
        repairs: z.int().min(0).max(10).default(2).describe('How often a failed review goes back to CodeGen.'),
        parallelTasks: z.int().min(1).max(16).default(4),
      })
      .prefault({}),
    labels: labelsSchema.prefault({}),
    escalation: escalationSchema.prefault({}),
    checks: checksSchema.optional().describe('Commands that replace the detected checks.'),
    environments: environmentsSchema.prefault({}).describe('Where pull requests are deployed.'),
    actions: actionsSchema.prefault({}).describe('What starts the agents in GitHub Actions.'),
  })
  .meta({ title: 'agentic-orchestrator configuration' });

export type Config = z.output<typeof configSchema>;

/** `origin` says where the bytes come from, for a refusal. */
export function parseConfig(bytes: Uint8Array | undefined, origin: string): Config {
  if (!bytes) return configSchema.parse({});
  const refusal = (cause: string): TroikaError =>
    new TroikaError('BAD_CONFIG', `The configuration on ${origin} is not valid.\n${cause}`);
  if (bytes.length > CONFIG_LIMIT) throw refusal(`${CONFIG_PATH} is larger than 256 KB.`);
  const file = new JsonFile(CONFIG_PATH, bytes);
  const config = file.check(configSchema);
  if (config) return config;
  throw refusal(file.problems.map(formatProblem).join('\n'));
}

/** Always read from a commit of the base branch: a change under review has no say in its own rules. */
export async function configAt(repository: Repository, commit: string, origin: string): Promise<Config> {
  return parseConfig(await readBlob(repository, commit, CONFIG_PATH), origin);
}

export function configJsonSchema(): object {
  return z.toJSONSchema(configSchema, { io: 'input' });
}
