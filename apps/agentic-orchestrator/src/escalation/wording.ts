import { bullets, inertLine, inertMarkdown, paragraphs } from '../text/inert-text.ts';
import { type Escalation, headingOf, type Rule } from './rules.ts';

const MOST_POINTS = 10;
const POINT_LIMIT = 300;
const TITLE_LIMIT = 200;

function listed(points: readonly string[], inert: (text: string, limit: number) => string): string {
  const more = points.length - MOST_POINTS;
  const shown = points.slice(0, MOST_POINTS).map((point) => inert(point, POINT_LIMIT));
  return bullets(more > 0 ? [...shown, `… and ${more} more`] : shown);
}

export function commentText({ rule, summary, points = [] }: Escalation, handles: readonly string[]): string {
  return paragraphs(
    `### 🚨 ${headingOf(rule)}`,
    handles.map((handle) => `@${handle}`).join(' '),
    inertMarkdown(summary),
    listed(points, inertMarkdown),
  );
}

/** Slack reads mentions and links only between angle brackets. */
const slackText = (text: string, limit?: number): string =>
  inertLine(text, limit).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

export interface Place {
  /** `owner/repo#12`. */
  name: string;
  title: string;
  /** The escalation's comment, if GitHub took it. */
  url: string | undefined;
}

/** One that is delivered late has only its `rule`, and points to its comment for the rest. */
export type Message = Partial<Escalation> & { rule: Rule };

export function webhookText(
  { rule, summary, points = [], confidential = [] }: Message,
  { name, title, url }: Place,
  handles: readonly string[],
): string {
  const lines = [
    `🚨 *${headingOf(rule)}*${handles.length > 0 ? ` (${handles.join(', ')})` : ''}`,
    `${url ? `<${url}|${name}>` : name} ${slackText(title, TITLE_LIMIT)}`,
    summary && slackText(summary),
    listed([...confidential, ...points], slackText),
  ];
  return lines.filter(Boolean).join('\n');
}
