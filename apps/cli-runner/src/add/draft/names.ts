const LONGEST_NAME = 48;

/** Hands out names that differ, by numbering those that are wanted twice. */
export class Names {
  readonly #taken: Set<string>;
  readonly #lastNumbers = new Map<string, number>();

  constructor(reserved: readonly string[] = []) {
    this.#taken = new Set(reserved);
  }

  /** `keyOf` gives the form in which two names must differ. */
  claim(wanted: string, keyOf: (name: string) => string = (name) => name): string {
    const stem = wanted.slice(0, LONGEST_NAME);
    let name = stem;
    while (this.#taken.has(keyOf(name))) {
      const number = (this.#lastNumbers.get(stem) ?? 1) + 1;
      this.#lastNumbers.set(stem, number);
      name = `${stem}-${number}`;
    }
    this.#taken.add(keyOf(name));
    return name;
  }
}
