import type { JournalStore } from './open-store.ts';

export interface LazyStore {
  store(): Promise<JournalStore>;
  close(): Promise<void>;
}

/** The database is loaded by the first call that needs it. */
export function lazyStore(): LazyStore {
  let opened: Promise<JournalStore> | undefined;
  return {
    store: () => (opened ??= import('./open-store.ts').then(({ openStore }) => openStore())),
    close: async () => (await opened)?.close(),
  };
}
