import { Component, type JSX } from 'preact';
import type { Message } from '../../src/ui/wire.ts';
import { person } from '../state/live.ts';
import { go, placeOf, route } from '../state/route.ts';
import { Avatar, Icon, tint } from './icons.tsx';
import { addresses, Text } from './text.tsx';
import { clockTime, fullTime } from './time.ts';

const FIRST_LINE = /\S.{0,200}/u;

export interface RowProps {
  message: Message;
  /** The message that it answers, if that is at hand. */
  parent?: Message;
  /** It follows another of the same sender, and needs no heading. */
  continues: boolean;
  replies?: string;
  inThread: boolean;
  query?: string;
  sought: boolean;
}

/** A search result opens where it was said, and any other message opens its thread. */
function open({ message, query }: RowProps): void {
  if (query === undefined) go({ ...route.value, thread: message.id });
  else go({ place: placeOf(message), at: message.id });
}

function Heading({ message, query }: RowProps): JSX.Element {
  const { agentName, to, roomName, timestamp } = message;
  return (
    <div class="heading">
      <b style={tint(agentName)}>{agentName}</b>
      {to && <span>to {to}</span>}
      {query !== undefined && roomName && <span>in #{roomName}</span>}
      <time dateTime={timestamp} title={fullTime(timestamp)}>
        {clockTime(timestamp)}
      </time>
    </div>
  );
}

/** Its buttons are no tab stops: the arrow keys move between messages, and Enter does what the buttons do. */
export class MessageRow extends Component<RowProps> {
  override shouldComponentUpdate(next: RowProps): boolean {
    return (Object.keys(next) as (keyof RowProps)[]).some((key) => next[key] !== this.props[key]);
  }

  override render(props: RowProps): JSX.Element {
    const { message, parent, continues, replies, inThread, query, sought } = props;
    const me = person.value;
    const forMe = message.agentName !== me && message.mentions.some((name) => addresses(name, me));
    const classes = ['message', continues && 'continues', forMe && 'for-me', sought && 'sought'];
    const opener = { type: 'button', tabIndex: -1, onClick: () => open(props) } as const;
    return (
      <article
        class={classes.filter(Boolean).join(' ')}
        data-id={message.id}
        tabIndex={-1}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || inThread || event.target !== event.currentTarget) return;
          event.preventDefault();
          open(props);
        }}
      >
        {message.replyTo && !inThread && query === undefined && (
          <button class="quote" {...opener}>
            <span class="unseen">In reply to </span>
            {parent && <b>{parent.agentName} </b>}
            {parent ? FIRST_LINE.exec(parent.message)?.[0] : 'an earlier message'}
          </button>
        )}
        {!continues && <Avatar name={message.agentName} />}
        <Heading {...props} />
        <Text message={message} person={me} query={query} />
        {message.metadata && (
          <details>
            <summary>Metadata</summary>
            <pre>{JSON.stringify(message.metadata, null, 2)}</pre>
          </details>
        )}
        {replies && (
          <button class="replies" {...opener}>
            {replies}
          </button>
        )}
        {!inThread && (
          <button class="action" {...opener}>
            <Icon name={query === undefined ? 'reply' : 'search'} />
            {query === undefined ? 'Reply' : 'Show in context'}
          </button>
        )}
      </article>
    );
  }
}
