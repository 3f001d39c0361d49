import { defineTool, jsonReply, type Tool } from '@troika-mcp/core/mcp';
import { clip, REPLY_LIMIT } from '@troika-mcp/core/validation';
import * as z from 'zod';
import type { CallContext } from '../operations/operation.ts';
import { issueNumber } from '../tools/agent-tool.ts';
import { DEFAULT_PERIOD, PERIODS } from './periods.ts';

const READS = { readOnlyHint: true, destructiveHint: false, openWorldHint: false };

const SCOPE = {
  period: z.enum(PERIODS).default(DEFAULT_PERIOD).describe('How far back to look.'),
  all_repositories: z.boolean().default(false).describe('Count every repository in the journal, not only this one.'),
};

function fitted(text: string, issue: number): string {
  const pointer = `\n[For all of it, run: agentic-orchestrator show ${issue}]`;
  return text.length <= REPLY_LIMIT ? text : clip(text, REPLY_LIMIT - pointer.length) + pointer;
}

/** These only read the journal, so they need no key and no job. */
export function reportTools(reader: Pick<CallContext, 'workspace' | 'store'>): Tool[] {
  const collect = defineTool({
    name: 'agentic_kpi_collect',
    description:
      "Each agent's runs, mean and p95 time and success rate beside their targets, with tokens and cache hits, as JSON. " +
      'A figure with nothing to measure is null.',
    input: z.object(SCOPE),
    annotations: READS,
    async handler({ period, all_repositories }) {
      const { reportKpis } = await import('./operations.ts');
      return jsonReply((await reportKpis(period, all_repositories, reader)).data);
    },
  });
  const view = defineTool({
    name: 'agentic_metrics_view',
    description:
      "The KPIs as tables with bars, to show to a person. With issue_number: that issue's timeline, findings, " +
      'escalations and transcript paths instead.',
    input: z.object({
      ...SCOPE,
      issue_number: issueNumber.optional().describe('The issue or deployed pull request to show.'),
    }),
    annotations: READS,
    async handler({ period, all_repositories, issue_number: issue }) {
      const { reportKpis, showRun } = await import('./operations.ts');
      if (issue === undefined) return { text: (await reportKpis(period, all_repositories, reader)).text };
      return { text: fitted((await showRun(issue, undefined, reader)).text, issue) };
    },
  });
  return [collect, view];
}
