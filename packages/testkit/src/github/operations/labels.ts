import type { Call, Operations } from '../operation.ts';
import type { Label, Thread } from '../records.ts';
import { checkLength, checkText, found, invalid } from '../refusal.ts';
import { now, type Repository } from '../repository.ts';

export function findLabel(labels: Label[], name: string): Label | undefined {
  return labels.find((label) => label.name.toLowerCase() === name.toLowerCase());
}

function checkLabel(repo: Repository, label: Label): Label {
  checkText('Label', 'name', label.name, 50);
  checkLength('Label', 'description', label.description, 100);
  if (!/^[\da-f]{6}$/i.test(label.color)) throw invalid('Label', { field: 'color', code: 'invalid' });
  const twin = findLabel(repo.labels, label.name);
  if (twin && twin.id !== label.id) throw invalid('Label', { field: 'name', code: 'already_exists' });
  return label;
}

function createLabel(repo: Repository, name: string, color = 'ededed', description: string | null = null): Label {
  const label = checkLabel(repo, { id: repo.nextId(), name, color, description });
  repo.labels.push(label);
  return label;
}

/** Labels are given as names or as objects, and one that is missing is created. */
export function resolveLabels(repo: Repository, given: unknown): Label[] {
  const names = ((given ?? []) as (string | Label)[]).map((label) => (typeof label === 'string' ? label : label.name));
  return names.map((name) => findLabel(repo.labels, name) ?? createLabel(repo, name));
}

export function record({ repo, user }: Call, thread: Thread, event: string, label?: Label): void {
  const shown = label && { name: label.name, color: label.color };
  thread.events.push({ id: repo.nextId(), event, actor: user, created_at: now(), label: shown });
  thread.issue.updated_at = now();
}

export function setLabels(call: Call, thread: Thread, labels: Label[]): Label[] {
  call.repo.require(call.user, 'triage');
  const before = thread.issue.labels;
  thread.issue.labels = [...new Set(labels)];
  for (const label of before) if (!labels.includes(label)) record(call, thread, 'unlabeled', label);
  for (const label of thread.issue.labels) if (!before.includes(label)) record(call, thread, 'labeled', label);
  return thread.issue.labels;
}

export const labelOperations = {
  'issues.listLabelsForRepo': ({ repo }) => repo.labels,

  'issues.getLabel': ({ repo, args }) => found(findLabel(repo.labels, args.name)),

  'issues.createLabel': ({ repo, user, args }) => {
    repo.require(user, 'write');
    return createLabel(repo, args.name, args.color, args.description);
  },

  'issues.updateLabel': ({ repo, user, args }) => {
    repo.require(user, 'write');
    const label = found(findLabel(repo.labels, args.name));
    const { new_name: name = label.name, color = label.color, description = label.description } = args;
    return Object.assign(label, checkLabel(repo, { id: label.id, name, color, description }));
  },

  'issues.listLabelsOnIssue': ({ repo, args }) => repo.thread(args.issue_number).issue.labels,

  'issues.addLabels': (call) => {
    const thread = call.repo.thread(call.args.issue_number);
    return setLabels(call, thread, [...thread.issue.labels, ...resolveLabels(call.repo, call.args.labels)]);
  },

  'issues.setLabels': (call) =>
    setLabels(call, call.repo.thread(call.args.issue_number), resolveLabels(call.repo, call.args.labels)),

  'issues.removeLabel': (call) => {
    const thread = call.repo.thread(call.args.issue_number);
    const label = found(findLabel(thread.issue.labels, call.args.name), 'Label does not exist');
    return setLabels(
      call,
      thread,
      thread.issue.labels.filter((other) => other !== label),
    );
  },
} satisfies Operations;
