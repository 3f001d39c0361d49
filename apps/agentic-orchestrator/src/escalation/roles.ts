import * as z from 'zod';

export const ROLES = {
  pm: 'the project manager',
  techLead: 'the tech lead',
  productOwner: 'the product owner',
  security: 'the security team',
  maintainer: 'a maintainer',
};
export type Role = keyof typeof ROLES;

const MOST_HANDLES = 10;

const handle = z
  .string()
  .trim()
  .regex(/^@?[A-Za-z\d][\w-]{0,38}(?:\/[\w.-]{1,100})?$/, 'Write one GitHub handle, such as @login or @org/team');
const handles = (duty: string): z.ZodOptional<z.ZodType<string | string[]>> =>
  z
    .union([handle, z.array(handle).max(MOST_HANDLES)])
    .optional()
    .describe(duty);

export const escalationSchema = z.strictObject({
  roles: z
    .strictObject({
      pm: handles('Told of a P0 issue.'),
      techLead: handles('Told of Critical impact, critical findings and failed deployments.'),
      productOwner: handles('Told of Critical impact.'),
      security: handles('Told of a vulnerability.'),
      maintainer: handles('Told when a person must take over, and in place of any role that is not set.'),
    } satisfies Record<Role, unknown>)
    .prefault({})
    .describe('A GitHub handle, or a list of them, for each role.'),
  label: z
    .string()
    .trim()
    .min(1)
    .max(50)
    .refine((name) => !/\p{Cc}/u.test(name), 'Write it on one line, with no control characters')
    .optional()
    .describe('Your own name for the label of an escalated issue.'),
});

type Holders = z.output<typeof escalationSchema>['roles'];

/** Who is to be mentioned, each once and without the `@`. */
export function handlesOf(roles: readonly Role[], holders: Holders, others: readonly string[] = []): string[] {
  const holding = (role: Role): string[] => [holders[role] ?? []].flat();
  const named = roles.flatMap((role) => (holding(role).length > 0 ? holding(role) : holding('maintainer')));
  const bare = [...named, ...others].map((name) => name.replace(/^@/, ''));
  return [...new Map(bare.map((name) => [name.toLowerCase(), name])).values()];
}
