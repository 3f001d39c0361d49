import type { ComponentChild, JSX } from 'preact';
import type { Message } from '../../src/ui/wire.ts';

const CODE_OR_MENTION = /^```[^`\n]*\n.*?\n```$\n?|`[^`\n]+`|(?<!\w)@[\w-]+/gms;
/** Beyond this many, a message's marks are left plain, so that no message can swell the document. */
const MOST_MARKS = 40;

export const addresses = (name: string, person: string): boolean =>
  [person.toLowerCase(), 'all'].includes(name.toLowerCase());

function marked(text: string, pattern: RegExp, mark: (found: string) => ComponentChild): ComponentChild[] {
  const pieces: ComponentChild[] = [];
  let done = 0;
  for (const { 0: found, index } of text.matchAll(pattern)) {
    if (pieces.length === 2 * MOST_MARKS) break;
    pieces.push(text.slice(done, index), mark(found));
    done = index + found.length;
  }
  return [...pieces, text.slice(done)];
}

/** The box stands for the fences. Any word after the first fence stays in sight. */
function CodeBlock({ fenced }: { fenced: string }): JSX.Element {
  return <code class="block">{fenced.replace(/^```\n?|\n```\n?$/g, '')}</code>;
}

/** A message's text as it was sent. Nothing in it becomes a link, an image or markup. */
export function Text({ message, person, query }: { message: Message; person: string; query?: string }): JSX.Element {
  const codeOrMention = (found: string): ComponentChild => {
    if (found.startsWith('```')) return <CodeBlock fenced={found} />;
    if (found.startsWith('`')) return <code>{found}</code>;
    const name = found.slice(1);
    if (!message.mentions.includes(name)) return found;
    return <span class={addresses(name, person) ? 'mention mine' : 'mention'}>{found}</span>;
  };
  const text = message.message.replaceAll('\r\n', '\n');
  const sought = query && new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'giu');
  return (
    <p class="text" dir="auto">
      {sought ? marked(text, sought, (found) => <mark>{found}</mark>) : marked(text, CODE_OR_MENTION, codeOrMention)}
    </p>
  );
}
