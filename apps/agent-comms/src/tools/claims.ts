import * as requests from '../library/requests.ts';
import { name } from '../library/values.ts';
import { commsTool, WRITES } from './tool.ts';

const { resources, ttl, note } = requests.claim.shape;

export const claim = commsTool({
  suffix: 'claim',
  description: 'Reserve files, folders or tasks before you work on them: all or none. Claim again to renew.',
  input: {
    roomName: name,
    resources: resources.describe('Paths from the project root, or task names'),
    ttl: ttl.describe('Seconds'),
    note,
  },
  annotations: WRITES,
  run: (args, { api, agent, signal }) => api.claim({ ...args, agentName: agent(), signal }),
});

export const release = commsTool({
  suffix: 'release',
  description: 'Release your claims.',
  input: { roomName: name, resources: resources.optional().describe('Default: all') },
  annotations: WRITES,
  run: (args, { api, agent, signal }) => api.release({ ...args, agentName: agent(), signal }),
});
