import type { Files } from '../folders.ts';
import { SETUP, SETUP_SCRIPT, setupScript, toolVersions } from './tools.ts';

const CART = `export interface Item {
  name: string;
  cents: number;
  quantity: number;
}

export function total(items: Item[]): number {
  return items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
}
`;

const CART_TEST = `import { expect, test } from 'vitest';
import { total } from '../src/cart.ts';

test('adds up the items', () => {
  expect(total([{ name: 'tea', cents: 300, quantity: 2 }])).toBe(600);
});
`;

/** A small shop whose lint, type check and tests pass. `config` goes into its `.agentic/config.json`. */
export function projectFiles(config: { checks?: object; [setting: string]: unknown } = {}): Files {
  return {
    'README.md': '# Shop\n\nWorks out what a cart costs.\n',
    'AGENTS.md': 'Money is a whole number of cents. Each file in `src/` has a test in `test/`.\n',
    '.gitignore': 'node_modules\ncoverage\n',
    '.agentic/config.json': { ...config, checks: { setup: SETUP, ...config.checks } },
    [SETUP_SCRIPT]: setupScript,
    // There is no lockfile, so nothing asks a registry for an audit.
    'package.json': {
      name: 'shop',
      version: '1.0.0',
      private: true,
      type: 'module',
      scripts: { lint: 'biome lint', typecheck: 'tsc', test: 'vitest run' },
      devDependencies: toolVersions,
    },
    'biome.json': { files: { includes: ['src/**', 'test/**'] } },
    'tsconfig.json': {
      compilerOptions: {
        strict: true,
        module: 'nodenext',
        lib: ['es2023'],
        types: [],
        allowImportingTsExtensions: true,
        skipLibCheck: true,
        noEmit: true,
      },
      include: ['src'],
    },
    'src/cart.ts': CART,
    'test/cart.test.ts': CART_TEST,
  };
}
