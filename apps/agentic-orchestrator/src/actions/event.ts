import { readFile } from 'node:fs/promises';
import { messageOf, TroikaError } from '@troika-mcp/core/validation';
import * as z from 'zod';
import { variable } from '../settings/environment.ts';

const account = z.object({ login: z.string(), type: z.string() }).nullable();

/** The little that is taken from an event. Text and state are read from GitHub, where they are current. */
const payloadSchema = z.object({
  action: z.string().optional(),
  sender: account.default(null),
  issue: z.object({ number: z.int(), pull_request: z.unknown().optional() }).optional(),
  comment: z.object({ body: z.string().nullable() }).optional(),
  label: z.object({ name: z.string() }).optional(),
  pull_request: z.object({ number: z.int() }).optional(),
  inputs: z.record(z.string(), z.unknown()).nullish(),
  ref: z.string().optional(),
  after: z.string().optional(),
  commits: z.array(z.object({ id: z.string() })).default([]),
});

export type ActionsEvent = z.output<typeof payloadSchema> & { name: string };

export async function readEvent(): Promise<ActionsEvent> {
  const [name, path] = [variable('GITHUB_EVENT_NAME'), variable('GITHUB_EVENT_PATH')];
  if (!name || !path) {
    throw new TroikaError('NO_EVENT', 'GITHUB_EVENT_NAME and GITHUB_EVENT_PATH are not both set.', {
      next: 'This command is for a job in GitHub Actions: "init --github" writes the workflow.',
    });
  }
  try {
    return { ...payloadSchema.parse(JSON.parse(new TextDecoder().decode(await readFile(path)))), name };
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new TroikaError('BAD_EVENT', `The event in ${path} cannot be read: ${cause}`);
  }
}
