import { ROLES, type Role } from './roles.ts';

/** The names are stored in comments on GitHub: add to them, and change none. */
export const RULES = {
  p0: { title: 'P0 issue', roles: ['pm'] },
  'critical-impact': { title: 'Critical impact', roles: ['techLead', 'productOwner'] },
  'not-executable': { title: 'The agents cannot start', roles: ['maintainer'] },
  vulnerability: { title: 'Security findings', roles: ['security'] },
  'critical-findings': { title: 'Critical review findings', roles: ['techLead'] },
  'model-failure': { title: 'The model failed', roles: ['maintainer'] },
  'deploy-failed': { title: 'A deployment failed', roles: ['techLead'] },
  'rollback-failed': { title: 'A failed deployment could not be rolled back', roles: ['techLead', 'maintainer'] },
} satisfies Record<string, { title: string; roles: Role[] }>;

export type Rule = keyof typeof RULES;

export interface Escalation {
  rule: Rule;
  /** What it is about, in words fit for the public. It is sent unless earlier ones have covered them all. */
  subjects: string[];
  summary: string;
  points?: string[];
  /** For the webhook alone. */
  confidential?: string[];
  /** Mentioned beside the holders of the rule's roles. */
  logins?: string[];
  /** The webhook gets it even if GitHub takes no comment. */
  isUrgent?: boolean;
}

/** `Critical impact: for the tech lead and the product owner`. */
export function headingOf(rule: Rule): string {
  const { title, roles } = RULES[rule];
  return `${title}: for ${roles.map((role) => ROLES[role]).join(' and ')}`;
}
