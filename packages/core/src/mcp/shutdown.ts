import type { OpenCalls } from './open-calls.ts';
import type { Service } from './service.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Some clients kill the process 500 ms after asking it to stop; both waits fit in that. */
const OPEN_CALL_GRACE_MS = 200;

/** Later signals are swallowed: clients send several in a row, and none of them means "hurry". */
export function onStopSignal(stop: () => void): void {
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
}

export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    onStopSignal(resolve);
    process.stdin.once('end', resolve).on('error', () => resolve());
    process.stdout.on('error', () => resolve());
    // A client that has gone away takes stderr with it, and the shutdown must still run to its end.
    process.stderr.on('error', () => {});
  });
}

function briefly(work: Promise<unknown>): Promise<unknown> {
  return Promise.race([work, new Promise((resolve) => setTimeout(resolve, OPEN_CALL_GRACE_MS))]);
}

export async function shutDown(service: Service, calls: OpenCalls): Promise<void> {
  // Calls that arrived together with the end of input get as far as starting their work.
  await new Promise(setImmediate);
  await service.drain?.();
  await briefly(calls.settled());
  calls.abortAll();
  await briefly(calls.settled());
  await service.close?.();
  await briefly(new Promise((resolve) => process.stdout.write('', resolve)));
}
