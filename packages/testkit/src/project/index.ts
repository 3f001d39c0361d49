export { discountChange, flawedDiscountChange, independentChange } from './changes.ts';
export { projectFiles } from './files.ts';
export { createProject, type Project } from './project.ts';
export { projectEnv, SETUP, toolsFolder } from './tools.ts';
