import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { errnoOf } from '@troika-mcp/core/validation';
import type Database from 'better-sqlite3';

/** SQLite gives its other files the mode of this one. */
function createPrivately(file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    // Never opened if it exists: closing it would drop the locks of this process's other connections.
    writeFileSync(file, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (errnoOf(error) !== 'EEXIST') throw error;
  }
}

/**
 * While the last `stat` of the process was of a socket or a pipe, Node resolves modules without following links, and
 * under pnpm the driver cannot find its own. So it is loaded in one synchronous step after a `stat` of a folder.
 */
function loadDriver(): typeof Database {
  statSync('/');
  return createRequire(import.meta.url)('better-sqlite3');
}

export function openFile(file: string): Database.Database {
  createPrivately(file);
  const Driver = loadDriver();
  // SQLite's own wait for a lock would block the event loop, so the store does the waiting.
  const database = new Driver(file, { timeout: 0 });
  try {
    database.exec('pragma journal_mode = wal; pragma synchronous = full; pragma foreign_keys = on');
    // After a large transaction, the log shrinks back to this.
    database.pragma(`journal_size_limit = ${16 * 1024 * 1024}`);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}
