export { errnoOf, formatError, messageOf, TroikaError, ValidationError } from './errors.ts';
export { formatProblem, JSON_FILE_LIMIT, JsonFile, PROBLEMS_PER_FILE, type Problem } from './json-file.ts';
export { hasMoreItems } from './json-items.ts';
export { clip, MESSAGE_LIMIT, REPLY_LIMIT } from './limits.ts';
export { lineMatcher, literalPattern } from './line-matcher.ts';
export { nearestName, suggestName } from './nearest.ts';
export type { Finding } from './schema-findings.ts';
export { sha256 } from './sha256.ts';
export { withinTimeLimit } from './time-limit.ts';
export { configFolder, stateFolder } from './user-folders.ts';
export {
  findWorkspace,
  isInProc,
  isInside,
  MAX_PATH_LENGTH,
  physicalPath,
  requireWorkspace,
  resolveInWorkspace,
  workspaceAt,
} from './workspace.ts';
