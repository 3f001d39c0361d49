export type KeyPath = readonly (string | number)[];
export type Table = Record<string, unknown>;

/** A kind of config file, edited in its text so that all else in it stays as it was. */
export interface Format {
  readonly empty: string;
  /** Throws an error that says where the text is wrong. */
  parse(file: string, text: string): unknown;
  /** Sets, adds or (with `undefined`) removes one value, whose parent exists. */
  set(text: string, path: KeyPath, value: unknown): string;
}

export const isTable = (value: unknown): value is Table =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const valueAt = (root: unknown, path: KeyPath): unknown =>
  path.reduce((value, key) => (value as Table | undefined)?.[key], root);

/** Equality of data, whatever prototypes a parser gave it. */
export const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

export const lineEndOf = (text: string): string => /\r\n?|\n/.exec(text)?.[0] ?? '\n';
