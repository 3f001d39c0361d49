import * as z from 'zod';

const command = z.string().trim().min(1).max(10_000).describe('A shell command, run in the root of the repository.');
const report = (format: string): z.ZodOptional<z.ZodString> =>
  z.string().min(1).optional().describe(`The ${format} file that the command writes, relative to the repository.`);
const off = z.literal(false).describe('Turns the detected check off.');

const analysis = z
  .union(
    [command, z.strictObject({ command, sarif: report('SARIF') }), off],
    'Write a command, {command, sarif} or false',
  )
  .optional();

/** The `checks` of `.agentic/config.json`. A check that is not named here is detected. */
export const checksSchema = z.strictObject({
  setup: z
    .union([command, off], 'Write a command, or false')
    .optional()
    .describe(
      "Installs dependencies. It has the network on the base's code, and is run again offline on the change's.",
    ),
  build: z
    .union([command, z.literal(false)], 'Write a command, or false')
    .optional()
    .describe('Builds the code, offline. With this set, even to false, the setup is not run again to do so.'),
  lint: analysis,
  typecheck: analysis,
  test: z
    .union([command, z.strictObject({ command, lcov: report('lcov') })], 'Write a command, or {command, lcov}')
    .optional(),
  audit: analysis.describe('Looks for vulnerable dependencies. It may use the network.'),
  bench: command.optional().describe('Run on the base and on the change, for the performance score.'),
  protect: z
    .array(z.string().min(1).max(500))
    .max(200)
    .optional()
    .describe('Globs of further files that checks take from the base.'),
  timeoutSeconds: z.number().positive().max(86_400).optional().describe('For each command. The default is 600.'),
});

export type ChecksConfig = z.infer<typeof checksSchema>;
