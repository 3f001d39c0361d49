import { onStopSignal } from '@troika-mcp/core/mcp';
import { clip, formatError, TroikaError } from '@troika-mcp/core/validation';
import { lazyStore } from '../journal/lazy-store.ts';
import { reportingErrors } from '../logs/reporting-errors.ts';
import { isLogged, logOnlyOnRequest } from '../logs/threshold.ts';
import type { CallContext, Result } from '../operations/operation.ts';
import { Room } from '../room/room.ts';

const CLEAR_LINE = '\r\x1b[K';
const EXIT = { failed: 1, misused: 2, interrupted: 130 };

/** Milestones stay on the screen. On a terminal, the line below them shows what is happening now. */
function sayToPerson(line: string, isMilestone = false): void {
  const { isTTY, columns } = process.stderr;
  if (isMilestone) process.stderr.write(`${isTTY ? CLEAR_LINE : ''}${line}\n`);
  else if (isTTY) process.stderr.write(`${CLEAR_LINE}\x1b[?7l${clip(line, (columns || 80) - 1)}\x1b[?7h`);
}

/** Text from an issue or a model must not steer the terminal. */
const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, '');

/** Runs an operation to its end for a person or a script, prints its result and sets the exit status. */
export async function performInTerminal(
  workspace: string | undefined,
  asJson: boolean,
  perform: (context: CallContext) => Promise<Result>,
): Promise<void> {
  const interruption = new AbortController();
  const { signal } = interruption;
  onStopSignal(() => interruption.abort(new TroikaError('CANCELLED', 'The command was interrupted.')));
  if (!asJson || process.stderr.isTTY) logOnlyOnRequest();
  // Where stderr is a log, nothing else is written to it.
  const isLog = isLogged('error');
  const say = isLog ? () => {} : sayToPerson;
  const { store, close } = lazyStore();
  const room = Room.fromEnvironment((message) => say(message, true));
  try {
    const { ok, data, text } = await reportingErrors(signal, {}, () =>
      perform({ workspace, signal, say, store, room }),
    ).finally(() => say(''));
    console.log(asJson ? JSON.stringify(data, null, 2) : printable(text));
    process.exitCode = ok ? 0 : EXIT.failed;
  } catch (error) {
    const code = error instanceof TroikaError ? error.code : undefined;
    const message = formatError(signal.aborted && code !== 'DETACHED' ? signal.reason : error);
    if (asJson) console.log(JSON.stringify({ error: message }, null, 2));
    if (!isLog) console.error(printable(message));
    const isMisuse = code === 'VALIDATION_ERROR';
    process.exitCode = signal.aborted ? EXIT.interrupted : isMisuse ? EXIT.misused : EXIT.failed;
  } finally {
    await Promise.all([close(), room?.close()]);
  }
}
