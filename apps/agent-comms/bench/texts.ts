const WORDS = (
  'the build test review branch merge failed passed please check again done fixed broken parser cache schema index ' +
  'deploy staging timeout retry claim release waiting on in for with after before commit rebase conflict types lint'
).split(' ');

/** The `n`th of a fixed series of chat lines, about 100 characters each. */
export function chatLine(n: number): string {
  let state = Math.imul(n + 1, 2654435761);
  const pick = (): string | undefined => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return WORDS[(state >>> 8) % WORDS.length];
  };
  return `${Array.from({ length: 13 }, pick).join(' ')} src/module${n % 977}.ts`;
}
