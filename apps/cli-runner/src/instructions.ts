import { relative } from 'node:path';
import { plural } from '@troika-mcp/core/jobs';
import { clip } from '@troika-mcp/core/validation';
import type { Offer } from './definitions/offer.ts';

const NAMES_LIMIT = 200;
const BLOCK_LIMIT = 1500;
const STANDARD_BLOCKS = ['async_behavior', 'coordination_tool'];

const BASICS =
  'These tools run real commands; no shell interprets your values. Each takes working_directory (relative to the ' +
  'workspace) and timeout_seconds (0 for a dev server).';

const TRUST_ADVICE = 'The user can read them, run `cli-runner trust` in the workspace, and restart this server.';

function untrustedNotice({ untrusted }: Offer): string {
  return `${plural(untrusted.length, 'definition file')} in this workspace ${untrusted.length === 1 ? 'is' : 'are'} not trusted, and not served. ${TRUST_ADVICE}`;
}

/** For stderr and `status`. */
export function noticesOf(offer: Offer, workspace: string): string[] {
  const files = offer.untrusted.map((path) => relative(workspace, path)).join(', ');
  const untrusted = files ? [`${untrustedNotice(offer)} Files: ${clip(files, 600)}`] : [];
  return [...untrusted, ...offer.problems];
}

/** Each guidance block stands once, with the tools that it is about. What is amiss comes first: clients cut the end. */
export function instructionsFor(offer: Offer, failure: string | undefined): string {
  const toolsByKey = new Map<string, string[]>(STANDARD_BLOCKS.map((key) => [key, []]));
  for (const { guidanceKey, name } of offer.toolset.values()) {
    if (guidanceKey === undefined || STANDARD_BLOCKS.includes(guidanceKey)) continue;
    if (!toolsByKey.has(guidanceKey)) toolsByKey.set(guidanceKey, []);
    toolsByKey.get(guidanceKey)?.push(name);
  }
  const blocks = [...toolsByKey].map(([key, tools]) => {
    const text = offer.guidance.get(key);
    return (
      text && `${tools.length > 0 ? `For ${clip(tools.join(', '), NAMES_LIMIT)}: ` : ''}${clip(text, BLOCK_LIMIT)}`
    );
  });
  const problems =
    offer.problems.length > 0 && `status reports ${plural(offer.problems.length, 'problem')} with the definitions.`;
  return [failure, offer.untrusted.length > 0 && untrustedNotice(offer), problems, BASICS, ...blocks]
    .filter(Boolean)
    .join('\n\n');
}
