import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { isAlive, type Owner, thisProcess } from '@troika-mcp/core/jobs';
import type { Tables } from './tables.ts';

type Held = Pick<Tables['leases'], 'process' | 'expires_at'>;

/** The process that holds a lease. Its `pid` means something only on its `machine`. */
export type Holder = Owner & { host: string; machine: string };

/** Two machines or containers may have one host name, and must not look for each other's processes. */
function identifyMachine(): string {
  try {
    return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim() + readlinkSync('/proc/self/ns/pid');
  } catch {
    return hostname();
  }
}

const MACHINE = identifyMachine();

export const thisHolder = (): Holder => ({ ...thisProcess(), host: hostname(), machine: MACHINE });

/** Undefined for a process elsewhere, of which that cannot be known. */
export function holderLives({ process }: Held): boolean | undefined {
  const holder: Holder = JSON.parse(process);
  return holder.machine === MACHINE ? isAlive(holder) : undefined;
}

export const isInForce = (held: Held, now: number): boolean => held.expires_at > now && holderLives(held) !== false;
