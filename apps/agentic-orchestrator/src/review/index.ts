export { describeChecks } from './checks/detect.ts';
export { type ChangedFile, readDiff } from './diff.ts';
export { isTestFile } from './file-kinds.ts';
export { formatReview } from './format-review.ts';
export { findCheckout, reviewChange, targetFilter } from './review-change.ts';
export type { ReviewOutput } from './review-output.ts';
export { findSecretsInCommits, maskSecrets } from './secrets.ts';
export { addModelReview, REGENERATE_BELOW } from './verdict.ts';
