import { addNote, openNotes } from './notes.ts';

// Never closed: an idle store must let the process end.
const store = openNotes(JSON.parse(process.argv[2]));
for (let count = 0; count < Number(process.argv[3]); count++) await addNote(store, `from ${process.pid}`);
