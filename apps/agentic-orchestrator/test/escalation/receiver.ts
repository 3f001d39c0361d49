import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { listen } from '../../../../packages/testkit/src/loopback.ts';

export const WEBHOOK_KEY = 'k3yOfTheWebhookForTestsOnly';
/** An answer that never comes. */
export const SILENCE = -1;

/** A loopback server that keeps what it accepts. It first gives `answers`, one a request; 0 cuts the connection. */
export async function startReceiver(answers: number[] = []) {
  const accepted: { path: string; body: string }[] = [];
  const receiver = { accepted, answers, attempts: 0 };
  const server = await listen(async (request, response) => {
    const body = await text(request);
    const status = answers.shift() ?? 200;
    receiver.attempts++;
    if (status === SILENCE) return;
    if (status === 200) accepted.push({ path: String(request.url), body });
    if (status === 0) response.destroy();
    else response.writeHead(status, { 'retry-after': '0', location: '/elsewhere' }).end(request.url);
  });
  onTestFinished(server.close);
  return Object.assign(receiver, { url: server.url });
}

export async function startWebhook(answers?: number[]) {
  const receiver = await startReceiver(answers);
  return Object.assign(receiver, {
    env: { AGENTIC_WEBHOOK_URL: `${receiver.url}/services/${WEBHOOK_KEY}` },
    texts: (): string[] => receiver.accepted.map(({ body }) => JSON.parse(body).text),
  });
}
