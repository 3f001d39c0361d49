import * as z from 'zod';

/** Node's timers overflow past about 24 days. */
export const MAX_TIMEOUT_SECONDS = 604_800;

const text = z.string().refine((value) => !value.includes('\0'), { error: 'Remove the NUL character', abort: true });
const filled = text.refine((value) => value.trim() !== '', { error: 'Give it some text', abort: true });
const variableName = z.string().regex(/^[A-Za-z_]\w*$/, 'A variable name has letters, digits and "_"');
const scalar = z.union([z.string(), z.number(), z.boolean()]);
const ignored = z.unknown().optional().describe('Accepted for Ahma; has no effect.');
const scalarType = z.enum(['string', 'boolean', 'integer', 'number', 'bool', 'int']);

const format = z
  .enum(['path', 'path-or-value'])
  .optional()
  .describe('A path must lie in the workspace. In path-or-value, KEY=VALUE is no path.');

const parameter = z
  .strictObject({
    name: z
      .string()
      .regex(/^(?!__proto__$)[\w.-]{1,64}$/, 'Use up to 64 letters, digits, "_", "." or "-"; "flag" may hold any text'),
    type: z.enum([...scalarType.options, 'array']),
    description: z.string().optional(),
    required: z.boolean().optional(),
    format,
    items: z.strictObject({ type: scalarType.optional(), format, description: z.string().optional() }).optional(),
    alias: text.optional().describe('A boolean with a one-letter alias is passed as -ALIAS.'),
    file_arg: z.boolean().optional().describe('Pass a long or multi-line value in a temporary file.'),
    file_flag: filled.optional().describe('The flag that takes that file.'),
    enum: z
      .array(z.union([z.string(), z.number()]))
      .min(1)
      .optional(),
    default: z.union([scalar, z.array(scalar)]).optional(),
    flag: filled
      .optional()
      .describe('The literal flag. On a positional, a word put once before its values, such as "--".'),
    join: z.boolean().optional().describe('Pass as --name=value.'),
    stdin: z.boolean().optional().describe("The value is the command's input."),
    pattern: z
      .strictObject({ regex: filled, expected: filled.describe('What a refusal says the value must be.') })
      .optional()
      .describe('A regular expression that the whole value, or each item, must match.'),
    positional: ignored,
  })
  .meta({ id: 'parameter' });

const step = z
  .strictObject({
    tool: filled.describe('The name in a definition file.'),
    subcommand: filled.describe('Nested names are joined with "_".'),
    args: z.record(z.string(), z.unknown()).optional(),
    description: z.string().optional(),
    skip_if_file_exists: filled.optional(),
    skip_if_file_missing: filled.optional(),
  })
  .meta({ id: 'step' });

const availabilityCheck = z
  .strictObject({
    command: filled.optional().describe("The default is the tool's command."),
    args: z.array(text).optional(),
    working_directory: filled.optional(),
    success_exit_codes: z.array(z.int()).optional(),
    skip_subcommand_args: z.boolean().optional().describe("Leave out the subcommand's words."),
  })
  .meta({ id: 'availability_check' });

/** What a tool and a subcommand have in common. */
const level = {
  name: filled.max(200, 'Use up to 200 characters'),
  description: z.string(),
  enabled: z.boolean().optional(),
  synchronous: z
    .boolean()
    .optional()
    .describe('Block until the command ends. The default is to run in the background.'),
  force_synchronous: z.boolean().optional().describe('Another name for "synchronous".'),
  timeout_seconds: z.int().min(0).max(MAX_TIMEOUT_SECONDS).optional().describe('0 means none. The default is 300.'),
  guidance_key: z.string().optional().describe('A block of tool_guidance.json.'),
  sequence: z.array(step).min(1).optional().describe('Other tools to run in order, as one job.'),
  step_delay_ms: z.int().min(0).max(600_000).optional(),
  availability_check: availabilityCheck.optional(),
  install_instructions: z.string().optional(),
  opt_in: z.boolean().optional().describe('In the catalogue: off until named with --enable.'),
  input_schema: ignored,
  monitor_level: ignored,
  monitor_stream: ignored,
};

const subcommandFields = z.strictObject({
  ...level,
  options: z.array(parameter).optional(),
  positional_args: z.array(parameter).optional(),
  positional_args_first: z.boolean().optional(),
  words: z.array(text).optional().describe('Literal words for the command line, in place of the name.'),
  end_of_options: z.boolean().optional().describe('Put "--" before the positionals.'),
  everyday: z.boolean().optional().describe('Listed before the rest when not all tools fit.'),
  read_only: z.boolean().optional().describe('It changes nothing, whatever its arguments.'),
  destructive: z.boolean().optional().describe('It can destroy data.'),
});

export interface Subcommand extends z.infer<typeof subcommandFields> {
  subcommand?: Subcommand[] | undefined;
}

const subcommand: z.ZodType<Subcommand> = z.strictObject({
  ...subcommandFields.shape,
  get subcommand() {
    return z.array(subcommand).optional();
  },
});
z.globalRegistry.add(subcommand, { id: 'subcommand' });

export const definitionSchema = z.strictObject({
  $schema: z.string().optional(),
  ...level,
  command: filled.describe('The program and any fixed words, split on spaces.'),
  subcommand: z.array(subcommand).optional(),
  hints: z
    .record(z.string(), z.union([z.string(), z.record(z.string(), z.string())]))
    .optional()
    .describe('Advice for the reply that says a job has started, by subcommand or "default".'),
  env: z.record(variableName, text).optional(),
  detect: z
    .array(filled)
    .optional()
    .describe('In the catalogue: offered if one of these files is in the workspace, and none that starts with "!".'),
  prefer: z
    .array(filled)
    .optional()
    .describe(
      "Programs in the project, such as .venv/bin/python. The first that exists replaces the command's first word.",
    ),
  requires: z
    .array(filled)
    .optional()
    .describe('In the catalogue: other programs that must be on PATH, such as a plugin.'),
  caches: z
    .array(filled)
    .optional()
    .describe('Folders outside the workspace that --sandbox leaves writable, as "~/.npm" or "$CARGO_HOME".'),
  cache_env: z
    .record(variableName, z.array(filled))
    .optional()
    .describe(
      'Under --sandbox, each variable that is unset names the first of its folders that applies. That one is writable.',
    ),
});

export const guidanceSchema = z.looseObject({ guidance_blocks: z.record(z.string(), z.string()) });

export type Definition = z.infer<typeof definitionSchema>;
export type Parameter = z.infer<typeof parameter>;
export type Step = z.infer<typeof step>;

/** For editors. */
export function definitionJsonSchema(): object {
  return { title: 'MTDF tool definition', ...z.toJSONSchema(definitionSchema, { target: 'draft-7', io: 'input' }) };
}
