export { attachResults } from './delivery.ts';
export type { Job } from './job.ts';
export { isAlive, type Owner, thisProcess } from './owner.ts';
export { hasEnded, type JobRecord, type JobState, type JobView } from './record.ts';
export { DEFAULT_CONCURRENCY, JobRegistry, type RegistryOptions } from './registry.ts';
export { type RunAsJobOptions, runAsJob, TIMED_OUT_STATUS } from './run-as-job.ts';
export type { JobContext, JobSpec, Outcome } from './spec.ts';
export { jobTools } from './tools/index.ts';
export { formatDuration, plural } from './wording.ts';
