export { errnoOf, formatError, messageOf, TroikaError, ValidationError } from './errors.ts';
export { clip, MESSAGE_LIMIT, REPLY_LIMIT } from './limits.ts';
export { nearestName, suggestName } from './nearest.ts';
export { configFolder, stateFolder } from './user-folders.ts';
export {
  findWorkspace,
  isInside,
  physicalPath,
  requireWorkspace,
  resolveInWorkspace,
  workspaceAt,
} from './workspace.ts';
