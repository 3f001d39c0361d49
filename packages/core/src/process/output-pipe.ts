import { execFileSync } from 'node:child_process';
import { closeSync, constants, existsSync, openSync, readSync } from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';
import { join } from 'node:path';
import { systemEnvironment } from './process-groups.ts';
import { removeSpecialFile } from './special-file.ts';
import { privateFolder } from './watchdog.ts';

const NAMES_PER_BATCH = 48;
/** Enough to empty the largest pipe, and a bound for when a straggler keeps filling it. */
const FINAL_READS = 16;

const readBuffer = Buffer.allocUnsafeSlow(64 * 1024);
const freeNames: string[] = [];
let namesMade = 0;

function takeName(): string {
  for (let name = freeNames.pop(); name !== undefined; name = freeNames.pop()) if (existsSync(name)) return name;
  const folder = privateFolder();
  const names = Array.from({ length: NAMES_PER_BATCH }, () => join(folder, `pipe-${namesMade++}`));
  execFileSync('mkfifo', names, { env: systemEnvironment() });
  freeNames.push(...names);
  return takeName();
}

/**
 * A real pipe for one command's output. Node's own "pipes" are sockets, on which `> /dev/stderr`
 * fails, and they allocate a buffer for every read; this one reads into the same buffer each time.
 */
export class OutputPipe {
  /** For the child. Our copy stays open until `drain`, so that the pipe's end costs no event before the exit. */
  readonly writeEnd: number;
  onOutput: (chunk: Buffer) => void = () => {};
  readonly #name = takeName();
  readonly #readEnd = openSync(this.#name, constants.O_RDONLY | constants.O_NONBLOCK);
  readonly #socket: Socket;
  #isDrained = false;
  #writersGone = false;

  constructor() {
    this.writeEnd = openSync(this.#name, constants.O_WRONLY);
    const onread = { buffer: readBuffer, callback: (bytes: number) => this.onOutput(readBuffer.subarray(0, bytes)) };
    this.#socket = new Socket({ fd: this.#readEnd, writable: false, onread } as SocketConstructorOpts);
    this.#socket.on('error', console.error).unref();
  }

  /** Reads what is in the pipe now, without waiting for a straggler that still holds it. */
  drain(): void {
    if (this.#isDrained) return;
    this.#isDrained = true;
    closeSync(this.writeEnd);
    try {
      for (let reads = 0; reads < FINAL_READS && !this.#writersGone && !this.#socket.destroyed; reads++) {
        const bytes = readSync(this.#readEnd, readBuffer);
        if (bytes === 0) this.#writersGone = true;
        else this.onOutput(readBuffer.subarray(0, bytes));
      }
    } catch {
      // EAGAIN: it is empty.
    }
    this.onOutput = () => {};
  }

  /** The name serves again only if no writer is left who could leak into the next command's output. */
  close(): void {
    this.drain();
    this.#socket.destroy();
    if (this.#writersGone) freeNames.push(this.#name);
    else removeSpecialFile(this.#name);
  }
}
