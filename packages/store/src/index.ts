export type { Dialect, Location } from './backend.ts';
export { StorageError } from './errors.ts';
export type { Migration } from './migrate.ts';
export { prepared, type Slots } from './prepared.ts';
export { Store, type StoreOptions, type Work } from './store.ts';
export { installWorkQueues, type Ticket, WorkQueue } from './work-queue.ts';
