import type { AgentName } from '../agents/agent.ts';
import { labelSet, type Status } from '../agents/issue/label-set.ts';
import type { Observer } from '../run/events.ts';
import type { Situation } from '../run/run.ts';

const WHILE_WORKING: Partial<Record<AgentName, Status>> = {
  coordinator: 'design',
  codegen: 'coding',
  review: 'testing',
};

export function setStatus({ labels, base }: Situation, status: Status): Promise<void> {
  const family = labelSet(base.config.labels).status;
  return labels.set([family[status]], Object.values(family));
}

export const statusLabel: Observer = async (event, { situation }) => {
  const status = event.type === 'step-started' ? WHILE_WORKING[event.agent] : undefined;
  if (status) await setStatus(situation, status);
  if (event.type === 'ended' && ['published', 'unchanged'].includes(event.state)) await setStatus(situation, 'review');
};
