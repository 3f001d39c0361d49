import { fstatSync } from 'node:fs';
import { createRequire } from 'node:module';
import { addNote, openNotes } from './notes.ts';

// The driver must load in a program that has resolved other modules, and whose last stat was of a socket.
createRequire(import.meta.url).resolve('kysely');
fstatSync(0);
// Never closed: an idle store must let the process end.
const store = openNotes(JSON.parse(process.argv[2]));
for (let count = 0; count < Number(process.argv[3]); count++) await addNote(store, `from ${process.pid}`);
