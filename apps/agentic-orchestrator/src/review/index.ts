export { type CheckDescription, describeChecks } from './checks/detect.ts';
export { type ChecksConfig, checksSchema } from './checks-config.ts';
export { type ChangedFile, readDiff } from './diff.ts';
export { isTestFile } from './file-kinds.ts';
export { formatReview } from './format-review.ts';
export { findCheckout, type Review, type ReviewRequest, reviewChange } from './review-change.ts';
export type { CheckResult, Finding, Gate, Issue, ReviewOutput, Severity } from './review-output.ts';
export { findSecretsInCommits, maskSecrets } from './secrets.ts';
export { addModelReview, type ModelReview, REGENERATE_BELOW } from './verdict.ts';
