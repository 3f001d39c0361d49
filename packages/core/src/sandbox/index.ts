export { findSandbox, type Sandbox } from './find-sandbox.ts';
export { type SandboxPolicy, systemPaths } from './policy.ts';
