import { TroikaError } from '@troika-mcp/core/validation';

export interface Tokens {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export const NO_TOKENS: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export interface TokenMeter {
  /** Throws when the budget is spent. */
  requireBudget(): void;
  record(tokens: Tokens): Promise<void>;
}

export const UNMETERED: TokenMeter = { requireBudget() {}, async record() {} };

/** What counts against a budget. Reading the cache costs a fraction of the rest, and is left out. */
const budgeted = ({ input, output, cacheWrite }: Tokens): number => input + output + cacheWrite;

export function requireBudget(spent: Tokens, limit: number): void {
  if (budgeted(spent) < limit) return;
  throw new TroikaError('TOKEN_BUDGET', `The run has used its ${limit} tokens.`, {
    next: 'Raise limits.tokensPerRun on the base branch to go on.',
  });
}

/** For a call that keeps no journal. */
export function meterUpTo(limit: number): TokenMeter {
  let spent = NO_TOKENS;
  return {
    requireBudget: () => requireBudget(spent, limit),
    async record(tokens) {
      spent = addTokens(spent, tokens);
    },
  };
}

export function addTokens(one: Tokens, other: Tokens): Tokens {
  return {
    input: one.input + other.input,
    output: one.output + other.output,
    cacheRead: one.cacheRead + other.cacheRead,
    cacheWrite: one.cacheWrite + other.cacheWrite,
  };
}
