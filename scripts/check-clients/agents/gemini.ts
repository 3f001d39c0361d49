import { writeFiles } from '../../../packages/testkit/src/index.ts';
import type { Agent } from './agent.ts';

export const gemini: Agent = {
  name: 'gemini',
  route: /:streamGenerateContent$/,
  prepare({ home, folder, env }, modelUrl) {
    Object.assign(env, { GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: modelUrl });
    writeFiles(home, {
      '.gemini/trustedFolders.json': { [folder]: 'TRUST_FOLDER' },
      '.gemini/settings.json': {
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      },
    });
    return ['gemini', '--model', 'gemini-2.5-flash', '--approval-mode', 'yolo', '--prompt', 'Go.'];
  },
  events(move) {
    const part = move
      ? { functionCall: { name: `mcp_${move.server}_${move.tool}`, args: move.input } }
      : { text: 'Done.' };
    return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
  },
};
