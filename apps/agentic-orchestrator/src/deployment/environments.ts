import * as z from 'zod';

export const ENVIRONMENTS = ['staging', 'production'] as const;
export type EnvironmentName = (typeof ENVIRONMENTS)[number];

const command = z.string().trim().min(1).describe('A shell command, run in a clean checkout of the commit.');

const workflow = z.strictObject({
  workflow: z
    .string()
    .trim()
    .regex(/^[^/\\]+\.ya?ml$/, 'Give the name of a file in .github/workflows, such as deploy.yml'),
  inputs: z
    .record(z.string(), z.string())
    .default({ commit: '{commit}', environment: '{environment}' })
    .describe('{commit} and {environment} are filled in.'),
});

export type Workflow = z.output<typeof workflow>;

/** How a commit is put in place. */
export type Method = string | Workflow;

// A workflow is dispatched on a branch, whose tip may be anything by then.
const getsCommit = (method: Method): boolean =>
  typeof method === 'string' || Object.values(method.inputs).some((value) => value.includes('{commit}'));

const isWebAddress = (text: string, base?: string): boolean => {
  const url = URL.parse(text, base);
  return url !== null && /^https?:$/.test(url.protocol) && !url.username && !url.password;
};

const address = z
  .string()
  .trim()
  .refine((text) => isWebAddress(text, 'https://host'), 'Give a path, or an http(s) URL with no password in it');

const seconds = z.number().max(3600);

const health = z.strictObject({
  path: address.default('').describe('Relative to the URL, or a whole URL.'),
  status: z.int().min(200).max(599).default(200).describe('Redirects are not followed.'),
  text: z.string().min(1).optional().describe('The reply must contain it.'),
  version: address.optional().describe('A path whose reply holds the id of the commit that is running.'),
  attempts: z.int().min(1).max(1000).default(30).describe('Tries until the first healthy reply.'),
  intervalSeconds: seconds.min(0.01).default(2),
  timeoutSeconds: seconds.min(0.01).default(10).describe('For each request.'),
  stableSeconds: seconds.min(0).default(30).describe('How long it must then stay healthy.'),
});

const secretName = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'Give the name of a variable, not its value')
  .refine((name) => !/^(?:GITHUB|AGENTIC)_/i.test(name), 'Names that start with GITHUB_ or AGENTIC_ are reserved');

const environment = z.strictObject({
  url: z
    .string()
    .trim()
    .refine((text) => isWebAddress(text), 'Give an http(s) URL with no password in it'),
  deploy: z.union([command, workflow]).refine(getsCommit, 'Pass {commit} in one of the inputs'),
  rollback: z
    .union([command, workflow, z.literal(false).describe('Never roll back.')])
    .optional()
    .describe('By default, the last healthy commit is deployed again.'),
  health: health.prefault({}),
  branch: z.string().trim().min(1).optional().describe('The base of its pull requests. Default: the default branch.'),
  secrets: z.array(secretName).default([]).describe('Variables that its commands need, and no other environment gets.'),
  timeoutMinutes: z.number().positive().max(1440).default(30).describe('For the command or the workflow.'),
});

export type Environment = z.output<typeof environment>;

export const environmentsSchema = z.strictObject({
  staging: environment.optional(),
  production: environment.optional(),
});

export type Environments = z.output<typeof environmentsSchema>;
