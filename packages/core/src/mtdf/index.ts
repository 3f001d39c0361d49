export { argumentSchema, isValidTimeout } from './argument-schema.ts';
export {
  type DefinitionFile,
  GUIDANCE_FILE,
  isDefinitionName,
  readDefinition,
  readGuidance,
} from './definition-file.ts';
export { type Arguments, type Invocation, invocationOf, withPreferredProgram, workingFolder } from './invocation.ts';
export { type Leaf, leavesOf, type Probe, parametersOf } from './leaves.ts';
export { MOST_VALUES } from './limits.ts';
export {
  type Definition,
  definitionJsonSchema,
  MAX_TIMEOUT_SECONDS,
  type Parameter,
  type Step,
  type Subcommand,
} from './schema.ts';
export { stepTarget } from './sequence-linker.ts';
export { snakeCase, toolName } from './tool-name.ts';
export { linkToolset, type Toolset } from './toolset.ts';
