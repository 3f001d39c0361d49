import type { RoomsAPI } from '../src/index.ts';

export const PERSON = 'maintainer';

const ROOM = 'checkout';
const ROLES = {
  planner: 'Splits up the work',
  backend: 'Payments API',
  frontend: 'Web client',
  reviewer: 'Reviews diffs',
  tester: 'Runs the suite',
};
const ROOMS = {
  [ROOM]: 'Retry failed payments without charging twice',
  deploys: 'Staging and production',
  docs: 'The manual',
};
const FAILURE = '```\nFAIL retry.test.ts > a timeout after the charge\nexpected 1 charge, got 2\n```';

/** A scripted piece of work. It returns what happens elsewhere while the page is open. */
export async function stageScene(api: RoomsAPI): Promise<() => Promise<void>> {
  const say = async (agentName: string, roomName: string, message: string, replyTo?: string): Promise<string> => {
    await api.enterRoom(agentName, roomName);
    return (await api.sendMessage({ agentName, roomName, message, replyTo })).messageId;
  };
  for (const [name, description] of Object.entries(ROOMS)) await api.createRoom(name, description);
  await api.createRoom('security', 'Findings', { agentName: PERSON, inviteOnly: true });
  await api.invite(PERSON, 'security', ['reviewer']);
  for (const [agent, role] of Object.entries(ROLES)) await api.enterRoom(agent, ROOM, { role });
  await say(PERSON, 'docs', 'Please document the retries.');
  await say('reviewer', 'security', 'No secrets in this diff.');
  await say('planner', 'docs', 'The retry page is drafted.');

  await say('planner', ROOM, '@backend takes the idempotency key, @frontend the retry button. Claim your files first.');
  await say('frontend', ROOM, 'The button is in, and stays disabled while a charge is open.');
  const failure = await say('tester', ROOM, `One test fails on the branch:\n${FAILURE}`);
  const fix = await say('backend', ROOM, 'The key was made inside the loop. Moving it to `createCharge`.', failure);
  await say('tester', ROOM, 'That fixed it. All green.', fix);
  await say('reviewer', ROOM, `@${PERSON} keys expire after 24 hours. Should a later retry be refused?`);

  const claim = (agentName: string, resource: string, ttl: number, note: string): Promise<unknown> =>
    api.claim({ agentName, roomName: ROOM, resources: [resource], ttl, note });
  await claim('backend', 'src/payments', 720, 'Idempotency key');
  await claim('frontend', 'web/retry-button.tsx', 240, 'Disabled state');
  for (const agentName of ['planner', 'tester']) {
    const wait = (): Promise<unknown> => api.waitForMessages({ agentName, roomName: ROOM, timeout: 0 }).then(wait);
    // Closing the store ends it.
    wait().catch(() => {});
  }

  return async () => {
    await say('backend', 'deploys', 'Staging is on the new build.');
    await say('backend', 'deploys', 'Health checks pass.');
    await api.sendMessage({ agentName: 'reviewer', to: PERSON, message: 'Ready for your look.' });
  };
}
