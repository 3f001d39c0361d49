import { TroikaError } from '@troika-mcp/core/validation';
import { Lease } from '../journal/lease.ts';
import type { JournalStore } from '../journal/open-store.ts';
import { type Entry, isUnsettled, readHistory } from './ledger.ts';
import { pollFor } from './poll.ts';
import type { Site } from './site.ts';

const LEASE_PAUSE_MS = 2000;

/** The turn among processes that share a journal. */
export function awaitLease(store: JournalStore, name: string, signal: AbortSignal, onWait: () => void): Promise<Lease> {
  const unlessBusy = (error: unknown): undefined => {
    if (!(error instanceof TroikaError) || error.code !== 'BUSY') throw error;
    onWait();
  };
  return pollFor(() => Lease.take(store, name).catch(unlessBusy), signal, LEASE_PAUSE_MS);
}

/** Whether a run is in our journal. Its process is then gone, or we would not have the environment's lease. */
async function isOurs(store: JournalStore, run: string | undefined): Promise<boolean> {
  if (run === undefined) return false;
  const row = await store.read((db) => db.selectFrom('runs').select('id').where('id', '=', run).executeTakeFirst());
  return row !== undefined;
}

/**
 * The turn among machines. GitHub numbers deployments as it gets them, so each waits for all lower numbers to be
 * closed or abandoned. Gives the history as it is then.
 */
export function awaitTurn(site: Site, store: JournalStore, id: number, onWait: () => void): Promise<Entry[]> {
  const { github, signal } = site.session;
  return pollFor(async () => {
    const history = await readHistory(github, site.name);
    for (const entry of history.filter(isUnsettled)) {
      if (entry.id < id && entry.state === 'open' && !(await isOurs(store, entry.run))) return void onWait();
    }
    return history;
  }, signal);
}
