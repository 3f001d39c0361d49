import { anywhere } from '../confinement/manifests.ts';

/** A file that holds test cases, by the naming habits of the common languages. */
export const holdsTests = anywhere(`
  *.test.* *.spec.* *.test-d.ts *_test.* *_spec.rb test_*.py test.?s test.[cm]js __tests__/**/*.{js,jsx,ts,tsx,mjs,cjs}`);

const isInTestFolder = anywhere(
  'test/** tests/** spec/** e2e/** __tests__/** __mocks__/** __snapshots__/** testdata/**',
);

/** A test, or data or support for one. */
export const isTestFile = (path: string): boolean => holdsTests(path) || isInTestFolder(path);

/** Files that decide what a check looks at, or how strictly. */
export const isCheckConfig = anywhere(`
  eslint.config.* .eslintrc .eslintrc.* .eslintignore eslint-suppressions.json biome.json biome.jsonc .biome.json
  .biome.jsonc .oxlintrc.json .prettierrc .prettierrc.* prettier.config.* .prettierignore .editorconfig .ignore
  tsconfig*.json jsconfig.json vitest.config.* vitest.*.config.* vitest.workspace.* vitest.projects.* vitest.setup.*
  vite.config.* jest.config.* jest.*.config.* jest.setup.* babel.config.* .babelrc .babelrc.* .swcrc .mocharc.*
  .nycrc .nycrc.* .c8rc .c8rc.* ava.config.* playwright.config.* turbo.json nx.json Makefile GNUmakefile justfile
  pyproject.toml setup.cfg tox.ini pytest.ini conftest.py .coveragerc mypy.ini .mypy.ini ruff.toml .ruff.toml .flake8
  .pylintrc pyrightconfig.json .golangci.* clippy.toml .clippy.toml .rubocop.yml .rspec`);

const isOutsideTheProduct = anywhere(
  '*.d.ts *.d.[cm]ts *.config.* *.bench.* *.stories.* bench/** benchmarks/** examples/**',
);

/** Whether tests can be expected to run this file, if it is code. */
export const needsCoverage = (path: string): boolean =>
  !isTestFile(path) && !isCheckConfig(path) && !isOutsideTheProduct(path);

export const isCode = (path: string): boolean =>
  isJavaScript(path) || /\.(py|go|rs|rb|java|kt|cs|php|swift|c|cc|cpp)$/.test(path);

export const isJavaScript = (path: string): boolean => /\.([cm]?[jt]s|[jt]sx|vue|svelte)$/.test(path);
