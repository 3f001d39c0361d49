import { commentOperations } from './comments.ts';
import { commitOperations } from './commits.ts';
import { deploymentOperations } from './deployments.ts';
import { issueOperations } from './issues.ts';
import { labelOperations } from './labels.ts';
import { mergeOperations } from './merges.ts';
import { pullOperations } from './pulls.ts';
import { repositoryOperations } from './repository.ts';
import { reviewerOperations } from './reviewers.ts';
import { reviewOperations } from './reviews.ts';
import { workflowOperations } from './workflows.ts';

/** After adding one, run `generate-contract.ts`: routes and schemas come from GitHub's own description. */
export const operations = {
  ...repositoryOperations,
  ...labelOperations,
  ...issueOperations,
  ...commentOperations,
  ...pullOperations,
  ...mergeOperations,
  ...reviewerOperations,
  ...reviewOperations,
  ...commitOperations,
  ...deploymentOperations,
  ...workflowOperations,
};

export type OperationName = keyof typeof operations;
