import * as z from 'zod';
import { defineTool, type Tool } from '../../mcp/tool.ts';
import { countLines, splitLines } from '../../process/index.ts';
import { lineMatcher } from '../../validation/index.ts';
import type { JobView } from '../record.ts';
import type { JobRegistry } from '../registry.ts';
import { headline, plural } from '../replies/wording.ts';

/** Holds the widest line that a log has, with its number. */
const PAGE_LIMIT = 7230;
/** A pattern may be slow on every block without being too slow for one, so a search also pages by time. */
const SEARCH_MS = 2000;

/** Unlike the clock, this does not run while a busy machine keeps us waiting. */
const processorMs = (): number => process.cpuUsage().user / 1000;

interface Page {
  lines: string[];
  /** The offset at which the next page starts, if there is more. */
  next?: number;
}

async function readPage(job: JobView, offset: number, limit: number, grep: string | undefined): Promise<Page> {
  const matching = grep === undefined ? undefined : lineMatcher(grep, 'grep');
  const lines: string[] = [];
  let size = 0;
  let expectedLine = 1;
  let deadline: number | undefined;
  for await (const { firstLine, text } of job.blocks()) {
    if (deadline !== undefined && processorMs() > deadline) return { lines, next: expectedLine - 1 };
    if (firstLine > expectedLine && firstLine > offset + 1) {
      lines.push(`[lines ${expectedLine} to ${firstLine - 1} were dropped: the log passed its size limit]`);
    }
    expectedLine = firstLine + countLines(text);
    if (expectedLine <= offset + 1) continue;
    deadline ??= processorMs() + SEARCH_MS;
    const block = splitLines(text);
    for (const index of matching?.(block) ?? block.keys()) {
      const number = firstLine + index;
      if (number <= offset) continue;
      const line = matching ? `${number}: ${block[index]}` : (block[index] as string);
      size += line.length + 1;
      if (lines.length >= limit || size > PAGE_LIMIT) return { lines, next: number - 1 };
      lines.push(line);
    }
  }
  return { lines };
}

export function outputTool(jobs: JobRegistry): Tool {
  return defineTool({
    name: jobs.toolName('output'),
    description: "Read or search a job's full output, also while it runs.",
    input: z.object({
      id: z.string().describe('The job id'),
      offset: z.int().default(0).describe('Lines to skip; -N reads the last N'),
      limit: z.int().min(1).default(200).describe('Most lines to return'),
      grep: z.string().min(1).max(500).optional().describe('Only lines with this text or regular expression, any case'),
    }),
    annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
    async handler({ id, offset, limit, grep }) {
      const job = await jobs.get(id.trim());
      const { lineCount } = await job.digest();
      const skipped = offset < 0 ? Math.max(0, lineCount + offset) : offset;
      const { lines, next } = await readPage(job, skipped, limit, grep);
      const from = skipped > 0 ? `, from line ${skipped + 1}` : '';
      const heading = `${headline(job)}, ${plural(lineCount, 'line')}${from}`;
      const empty =
        grep === undefined
          ? '(no lines here)'
          : `(no line ${next === undefined ? 'matches' : `up to ${next} matches; the search paused there`})`;
      const isRawNeeded = next !== undefined || lines.includes('[binary data]');
      const footer = [
        next !== undefined && `More: offset ${next}.`,
        isRawNeeded && job.logPath !== undefined && `Raw log: ${job.logPath}`,
      ].filter(Boolean);
      const parts = [
        heading,
        lines.length > 0 ? lines.join('\n') : empty,
        footer.length > 0 && `[${footer.join(' ')}]`,
      ];
      return { text: parts.filter((part) => part !== false).join('\n') };
    },
  });
}
