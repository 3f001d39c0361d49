import type { Tool } from '../../mcp/tool.ts';
import type { JobRegistry } from '../registry.ts';
import { awaitTool } from './await.ts';
import { cancelTool } from './cancel.ts';
import { outputTool } from './output.ts';
import { statusTool } from './status.ts';

/** `status`, `await`, `output` and `cancel`. `notices` are the server's own remarks, for `status` to show. */
export function jobTools(jobs: JobRegistry, notices: () => readonly string[] = () => []): Tool[] {
  return [statusTool(jobs, notices), awaitTool(jobs), outputTool(jobs), cancelTool(jobs)];
}
