export { type Confinement, confine, describeEnd, type Ran } from './confinement.ts';
export { installDependencies } from './install.ts';
export { sandboxStatus } from './sandbox-choice.ts';
