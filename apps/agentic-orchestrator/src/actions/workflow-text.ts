import { ENVIRONMENTS, type Environment, type EnvironmentName } from '../deployment/environments.ts';
import type { Config } from '../settings/config.ts';

export const FIRST_LINE = '# Written by "agentic-orchestrator init --github". Delete this line to keep your own edits.';

export interface WorkflowOptions {
  config: Config;
  defaultBranch: string;
  /** What npm installs: a file in the repository, or a package. */
  program: { file: string } | { spec: string };
}

/** JSON is YAML. */
const quoted = (text: string): string => JSON.stringify(text);
const expression = (text: string): string => `\${{ ${text} }}`;
const indented = (spaces: number, lines: readonly string[]): string =>
  lines.map((line) => ' '.repeat(spaces) + line).join('\n');

/** Nothing of a pull request is checked out: the program fetches what it needs into a clone of its own. */
function installSteps({ program }: WorkflowOptions): string {
  const checkout = `
      - uses: actions/checkout@v6
        with:
          ref: ${expression('github.event.repository.default_branch')}
          sparse-checkout: .agentic
          path: program
          persist-credentials: false`;
  return `${'file' in program ? checkout : ''}
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - name: Install agentic-orchestrator
        run: npm install --global ${'file' in program ? '--ignore-scripts' : '--install-links'} --no-audit --no-fund -- "$PACKAGE"
        env:
          PACKAGE: ${quoted('file' in program ? `./program/${program.file}` : program.spec)}`;
}

/** A cancelled job signals only the step's own process. */
function actionStep(share: string, secrets: readonly string[]): string {
  const variables = [...new Set(secrets)].map((name) => `${name}: ${expression(`secrets.${name}`)}`);
  return `
      - id: action
        run: exec agentic-orchestrator action --only ${share}
        env:
${indented(10, [`GITHUB_TOKEN: ${expression('github.token')}`, ...variables])}`;
}

const REPORTING = ['AGENTIC_WEBHOOK_URL', 'SENTRY_DSN'];

function deploymentJob(options: WorkflowOptions, name: EnvironmentName, settings: Environment): string {
  const dispatches = [settings.deploy, settings.rollback].some((method) => typeof method === 'object');
  const permissions = [
    'contents: read',
    'deployments: write',
    'issues: write # To make the label of an escalation.',
    'pull-requests: write # To escalate a failure.',
  ];
  return `
  ${name}:
    needs: route
    if: needs.route.outputs.environment == '${name}'
    runs-on: ubuntu-24.04
    concurrency:
      group: agentic-${name}
      cancel-in-progress: false
    environment:
      name: ${name}
      deployment: false # The program records the deployment, with the exact commit.
    permissions:
${indented(6, dispatches ? ['actions: write', ...permissions] : permissions)}
    steps:${installSteps(options)}${actionStep('deployment', [...REPORTING, ...settings.secrets])}
`;
}

function dispatchTrigger(names: readonly string[]): string {
  return `
  workflow_dispatch:
    inputs:
      pr_number:
        description: The pull request to deploy
        required: true
        type: string
      environment:
        description: Where to deploy it
        required: true
        type: choice
        options: [${names.join(', ')}]`;
}

export function workflowText(options: WorkflowOptions): string {
  const { actions, environments } = options.config;
  const targets = ENVIRONMENTS.flatMap((name) => (environments[name] ? [[name, environments[name]] as const] : []));
  const branches = new Set([options.defaultBranch, ...targets.flatMap(([, { branch }]) => branch ?? [])]);
  const patterns = [...branches].map((branch) => quoted(branch.replace(/[+!]/g, '\\$&')));
  return `${FIRST_LINE}
name: agentic

on:
  issues:
    types: [${actions.analyze === 'nobody' ? '' : 'opened, '}labeled]
  issue_comment:
    types: [created]
  push: # A merge. No pull_request event is used, so nothing runs for a fork's code.
    branches: [${patterns.join(', ')}]${targets.length > 0 ? dispatchTrigger(targets.map(([name]) => name)) : ''}

permissions: {}

jobs:
  # Finds out who asks for what, with no secrets. A stranger's event ends here, and takes no place in a queue.
  route:
    if: >-
      (github.event_name != 'issue_comment' || contains(github.event.comment.body, '/agentic')) &&
      (github.event.action != 'labeled' || github.event.label.name == '${actions.label.replaceAll("'", "''")}')
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      issues: read
      pull-requests: read
    outputs:
${indented(
  6,
  ['task', 'issue', 'environment'].map((name) => `${name}: ${expression(`steps.action.outputs.${name}`)}`),
)}
    steps:${installSteps(options)}${actionStep('route', [])}

  issue:
    needs: route
    if: needs.route.outputs.task != ''
    runs-on: ubuntu-24.04
    concurrency:
      group: agentic-issue-${expression('needs.route.outputs.issue')}
      cancel-in-progress: false
    permissions:
      contents: write
      issues: write
      pull-requests: write
    steps:${installSteps(options)}
      - name: Install the sandbox
        if: needs.route.outputs.task == 'run' || needs.route.outputs.task == 'restart'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0${actionStep('issue', ['ANTHROPIC_API_KEY', ...REPORTING])}
${targets.map(([name, settings]) => deploymentJob(options, name, settings)).join('')}`;
}
