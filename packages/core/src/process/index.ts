export type { Command, Exit, Runner, RunnerOptions, RunOptions } from './command.ts';
export { findProgram } from './find-program.ts';
export { countLines, LineCleaner, splitLines } from './output/clean-lines.ts';
export { type Digest, OutputDigest } from './output/digest.ts';
export { formatBytes, type Rendered, renderDigest, renderTail } from './output/render-digest.ts';
export { createRunner, describeExit } from './runner.ts';
export { commandLine } from './shell-script.ts';
export { privateFolder } from './watchdog.ts';
