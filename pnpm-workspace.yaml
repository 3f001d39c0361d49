packages:
  - apps/*
  - packages/*

# Lets `npx pnpm test` and `npx pnpm demo` work in a fresh clone.
verifyDepsBeforeRun: install

allowBuilds:
  better-sqlite3: true
  esbuild: false

# 13 crashes on Node 20, so the repository stays on 12. The published range lets npm pick by Node version.
overrides:
  better-sqlite3: ^12.11.1
