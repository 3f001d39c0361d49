import { ValidationError } from '@troika-mcp/core/validation';
import * as z from 'zod';
import { databaseUrl } from '../settings/environment.ts';
import { type AgentTool, ARGUMENTS, agentTool, issueNumber, requestFrom, WRITES_TO_GITHUB } from './agent-tool.ts';
import { deploymentTool } from './deployment-tool.ts';

const MAX_ISSUES = 100;
const { issue_number, title, text, base, dry_run, restart } = ARGUMENTS;
const ONE_ISSUE = { operand: 'issue_number', annotations: WRITES_TO_GITHUB };

/** What a dry run leaves is on the machine that did it, so it is done where it is asked for. */
const isQueued = (args: { dry_run?: boolean | undefined }): boolean => databaseUrl() !== undefined && !args.dry_run;

const run = agentTool({
  name: 'agentic_run',
  command: 'run <issues...>',
  operand: 'issue_numbers',
  description:
    'Takes GitHub issues to draft pull requests: analysis, plan, code, review with repairs, PR. ' +
    'Run it again to resume after a stop, or to address review comments on the PR. ' +
    'It never merges. Once a person has approved or merged the PR, running again deploys it to staging, if there is one.',
  input: z.object({
    issue_number: issue_number.optional(),
    issue_numbers: z.array(issueNumber).max(MAX_ISSUES).optional().describe(`Several issues, up to ${MAX_ISSUES}.`),
    base,
    dry_run,
    restart,
  }),
  annotations: WRITES_TO_GITHUB,
  isQueued,
  async perform(args, context) {
    const issues = [...new Set([args.issue_number ?? [], args.issue_numbers ?? []].flat())];
    if (issues.length === 0) throw new ValidationError('"issue_number" or "issue_numbers" is required.');
    const requests = issues.map((issue) => requestFrom(issue, args));
    if (isQueued(args)) return (await import('../queue/run-on-workers.ts')).runOnWorkers(requests, context);
    return (await import('../operations/run-issues.ts')).runIssues(requests, context);
  },
});

const analyze = agentTool({
  ...ONE_ISSUE,
  name: 'agentic_issue_analyze',
  command: 'analyze <issue>',
  description:
    'Labels an issue with its status, priority and impact. If "done" is not defined, it asks questions on the issue.',
  input: z.object({ issue_number, title, body: text, base, dry_run, restart }),
  async perform(args, context) {
    const { analyzeIssue } = await import('../operations/analyze-issue.ts');
    return analyzeIssue(requestFrom(args.issue_number, args), context);
  },
});

const plan = agentTool({
  ...ONE_ISSUE,
  name: 'agentic_coordinator_decompose',
  command: 'plan <issue>',
  description:
    'Splits an issue into a DAG of tasks, with its critical path and an estimate in hours. The plan is shown on the issue.',
  input: z.object({ issue_number, title, description: text, base, dry_run, restart }),
  async perform(args, context) {
    const { planIssue } = await import('../operations/plan-issue.ts');
    return planIssue(requestFrom(args.issue_number, args), context);
  },
});

const codegen = agentTool({
  ...ONE_ISSUE,
  name: 'agentic_codegen_execute',
  command: 'codegen <issue>',
  description:
    "Writes an issue's code, tests and docs in a private clone, and runs the checks. It plans first if need be, " +
    'and after a failed review it repairs. Gives the changed paths and the folder that holds them; pushes nothing.',
  input: z.object({
    issue_number,
    title,
    description: text,
    priority: z.string().max(100).optional().describe('Told to the agents, such as "P1-高".'),
    base,
    dry_run,
    restart,
  }),
  async perform(args, context) {
    const { generateCode } = await import('../operations/generate-code.ts');
    return generateCode(requestFrom(args.issue_number, args), context);
  },
});

const review = agentTool({
  ...ONE_ISSUE,
  name: 'agentic_review_execute',
  command: 'review [issue]',
  description:
    "Reviews the code written for an issue, or without one the current checkout. Runs the repository's lint, type " +
    'check, tests with coverage, secret scan and audit, and a model reads the diff. The checkout needs no keys.',
  input: z.object({
    issue_number: issue_number.optional(),
    target_files: z
      .array(z.string().min(1))
      .max(3000)
      .optional()
      .describe('Narrow lint findings and coverage to these paths.'),
    base: base.describe('The branch or commit to compare with. Default: the default branch.'),
    dry_run,
  }),
  async perform(args, context) {
    const { reviewCheckout, reviewIssue } = await import('../operations/review-code.ts');
    const targetFiles = args.target_files?.length ? args.target_files : undefined;
    if (args.issue_number === undefined) return reviewCheckout(args.base, targetFiles, context);
    return reviewIssue(requestFrom(args.issue_number, args), targetFiles, context);
  },
});

const pr = agentTool({
  ...ONE_ISSUE,
  name: 'agentic_pr_create',
  command: 'pr <issue>',
  description:
    "Pushes the code written for an issue, and opens a draft pull request or updates the issue's own. " +
    'It reviews first if need be, and marks a change that does not pass.',
  input: z.object({
    issue_number,
    branch_name: z.string().optional().describe('The branch to push. Default: agentic/NUMBER-TITLE.'),
    dry_run,
  }),
  async perform(args, context) {
    const { createPull } = await import('../operations/create-pull.ts');
    return createPull(requestFrom(args.issue_number, args), context);
  },
});

export const AGENT_TOOLS: readonly AgentTool[] = [run, analyze, plan, codegen, review, pr, deploymentTool];
