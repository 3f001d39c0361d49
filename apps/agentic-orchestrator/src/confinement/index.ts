export {
  type ConfinedOptions,
  type Confinement,
  type ConfineOptions,
  confine,
  describeEnd,
  type Ran,
} from './confinement.ts';
export { installDependencies } from './install.ts';
export type { InstallSettings } from './run-install.ts';
export { type SandboxStatus, sandboxStatus } from './sandbox-choice.ts';
