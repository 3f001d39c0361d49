export {
  type ConfinedOptions,
  type Confinement,
  type ConfineOptions,
  confine,
  describeEnd,
  type Ran,
} from './confinement.ts';
export { type InstallSettings, installDependencies } from './install.ts';
export { type SandboxStatus, sandboxStatus } from './sandbox-choice.ts';
