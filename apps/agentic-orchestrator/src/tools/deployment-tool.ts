import * as z from 'zod';
import { ENVIRONMENTS } from '../deployment/environments.ts';
import { agentTool, issueNumber, WRITES_TO_GITHUB } from './agent-tool.ts';

export const deploymentTool = agentTool({
  name: 'agentic_deployment_execute',
  command: 'deploy <pr>',
  operand: 'pr_number',
  description:
    'Deploys a pull request, checks its health, and rolls back if it is unhealthy. Staging needs it merged, or ' +
    'approved at its head. Production needs its merge commit to have been healthy on staging: choose production ' +
    'only when the user asks for it.',
  input: z.object({
    pr_number: issueNumber.describe('The number of the pull request.'),
    environment: z.enum(ENVIRONMENTS).describe('One of the environments in .agentic/config.json.'),
  }),
  annotations: { ...WRITES_TO_GITHUB, destructiveHint: true },
  async perform({ pr_number, environment }, context) {
    const { deployPull } = await import('../operations/deploy-pull.ts');
    return deployPull(pr_number, environment, context);
  },
});
