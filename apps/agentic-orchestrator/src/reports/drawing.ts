import stringWidth from 'string-width';

/** Keeps every table within 80 columns. */
const BAR_WIDTH = 20;
const GAP = '  ';

export interface Column<Row> {
  heading: string;
  cell(row: Row): string;
  isText?: true;
}

/** Figures to the right and text to the left, by the width that a terminal gives them. */
export function table<Row>(rows: readonly Row[], columns: readonly Column<Row>[]): string {
  const padded = columns.map(({ heading, cell, isText }) => {
    const cells = [heading, ...rows.map(cell)];
    const width = cells.reduce((widest, text) => Math.max(widest, stringWidth(text)), 0);
    return cells.map((text) => {
      const padding = ' '.repeat(width - stringWidth(text));
      return isText ? text + padding : padding + text;
    });
  });
  const lineAt = (index: number): string => padded.map((cells) => cells[index]).join(GAP);
  return Array.from({ length: rows.length + 1 }, (_, index) => lineAt(index).trimEnd()).join('\n');
}

/**
 * A bar from `start` to `end`, as shares of its track. Anything above nothing shows, and only all fills it.
 * It belongs in the last column: East Asian terminals may draw these characters twice as wide.
 */
export function bar(end: number, start = 0): string {
  const first = Math.min(BAR_WIDTH - 1, Math.floor(start * BAR_WIDTH));
  const last = Math.min(BAR_WIDTH, Math.max(Math.floor(end * BAR_WIDTH), end > start ? first + 1 : first));
  return `${'░'.repeat(first)}${'█'.repeat(last - first)}`.padEnd(BAR_WIDTH, '░');
}

/** A journal's key for a repository, less the host where that is the usual one. */
export const repositoryName = (key: string): string => key.replace(/^api\.github\.com\//, '');

const SHORT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/** `950`, `12.3K`, `4.56M`. */
export const shortCount = (count: number): string => SHORT.format(count);

/** `850 ms`, `12.3 s`, `4.5 min`: narrower than `formatDuration`, which would take the KPIs past 80 columns. */
export function shortTime(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 100_000 ? `${(ms / 1000).toFixed(1)} s` : `${(ms / 60_000).toFixed(1)} min`;
}
