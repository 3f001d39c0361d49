import * as z from 'zod';

/** The `actions` of `.agentic/config.json`. */
export const actionsSchema = z.strictObject({
  label: z
    .string()
    .trim()
    .regex(/^[^{}\n\r]{1,50}$/, 'Give a label of 1 to 50 characters, without braces')
    .default('agentic')
    .describe('The label that starts a run.'),
  analyze: z
    .enum(['writers', 'anyone', 'nobody'])
    .default('writers')
    .describe('Whose new issues are analysed. "anyone" lets strangers spend your tokens.'),
  package: z
    .string()
    .trim()
    .regex(/^[^{}\s]+$/, 'Give what npm installs: NAME@VERSION, a git address or the URL of a tarball')
    .optional()
    .describe('What the workflow installs. By default, a copy of the program in .agentic/.'),
});
