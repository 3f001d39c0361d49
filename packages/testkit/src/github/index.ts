export { actionsJob } from './actions-job.ts';
export type { Changes } from './bare-repository.ts';
export type { LoggedRequest, Matcher } from './faults.ts';
export { type GitHub, type GitHubOptions, type Hold, startGitHub } from './github.ts';
export type { Person } from './person.ts';
export type * from './records.ts';
