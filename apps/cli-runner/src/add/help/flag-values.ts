import type { Flag } from './flags.ts';
import type { Line } from './lines.ts';

const SYNOPSIS_WITH_VALUE = /[[|](--[\w-]+) (<[^>]{1,200}>)/g;

/** A row that looks like a switch may have its value shown elsewhere: in a second row, or in the usage. */
export function withValuesShownElsewhere(flags: Flag[], lines: Line[]): Flag[] {
  const joined = flags.filter((flag) => flag.isJoined);
  const inRows = new Map(joined.flatMap((flag) => flag.spellings.map((spelling) => [spelling, flag])));
  const shown = lines.flatMap(({ text }) => [...text.matchAll(SYNOPSIS_WITH_VALUE)]);
  const inUsage = new Map(shown.map(([, spelling, placeholder]) => [spelling, placeholder]));
  return flags.map((flag) => {
    if (flag.takes !== 'nothing') return flag;
    const twin = flag.spellings.map((each) => inRows.get(each)).find(Boolean);
    if (twin) return { ...flag, placeholder: twin.placeholder, takes: 'one-or-none' };
    const placeholder = flag.spellings.map((each) => inUsage.get(each)).find(Boolean);
    return placeholder ? { ...flag, placeholder, takes: 'one' } : flag;
  });
}
