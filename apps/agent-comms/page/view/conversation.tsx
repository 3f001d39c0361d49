import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { OpenRoom, RoomSummary } from '../../src/ui/wire.ts';
import { Draft } from '../state/draft.ts';
import { company } from '../state/live.ts';
import { DIRECT, go, pane, roomName, route } from '../state/route.ts';
import { Timeline } from '../state/timeline.ts';
import { Bar } from './bar.tsx';
import { Composer } from './composer.tsx';
import { IconButton } from './icons.tsx';
import { MessageList } from './message-list.tsx';
import { counted } from './rows.tsx';

/** Stands for the members and the claims where there is no space for them. */
function DetailsButton({ users, claims }: OpenRoom): JSX.Element {
  const online = users.filter((user) => user.status === 'online').length;
  const waiting = users.filter((user) => user.waiting).length;
  const showDetails = (): void => {
    pane.value = 'details';
  };
  return (
    <button type="button" class="chip when-medium" title="Members and claims" onClick={showDetails}>
      <span class={online > 0 ? 'state online' : 'state'}>{online} online</span>
      {waiting > 0 && <span class="state waiting">{waiting} waiting</span>}
      {claims.length > 0 && <span class="optional">{counted(claims.length, 'claim', 'claims')}</span>}
    </button>
  );
}

export function Room({ name, description, inviteOnly }: RoomSummary): JSX.Element {
  const { at } = route.value;
  const timeline = useMemo(() => new Timeline({ roomName: name }, at), [name, at]);
  return (
    <>
      <Bar icon={inviteOnly ? 'lock' : 'hash'} title={name}>
        <p class="about optional">{description}</p>
        {company.value && <DetailsButton {...company.value} />}
      </Bar>
      <MessageList
        key={timeline}
        timeline={timeline}
        label={`Messages in ${name}`}
        empty="Nothing has been said here yet."
        sought={at}
      />
      <Composer
        draft={Draft.for(name)}
        destination={{ roomName: name }}
        label={`Message #${name}`}
        onSent={() => timeline.latest()}
      />
    </>
  );
}

export function DirectMessages(): JSX.Element {
  const { at, to } = route.value;
  const timeline = useMemo(() => new Timeline({}, at), [at]);
  const recipient = useSignal(to ?? '');
  const read = (event: { currentTarget: HTMLInputElement }): void => {
    recipient.value = event.currentTarget.value;
  };
  return (
    <>
      <Bar icon="at" title="Direct messages">
        <p class="about optional">Sent to you or by you</p>
      </Bar>
      <MessageList
        key={timeline}
        timeline={timeline}
        label="Direct messages"
        empty="You have no direct messages."
        sought={at}
      />
      <Composer
        draft={Draft.for(DIRECT)}
        destination={{ to: recipient.value.trim().replace(/^@/, '') }}
        label="Direct message"
        focused={to !== undefined}
        onSent={() => timeline.latest()}
      >
        <label class="recipient">
          To <input required placeholder="name" spellcheck={false} value={recipient.value} onInput={read} />
        </label>
      </Composer>
    </>
  );
}

export const closeThread = (): void => go({ ...route.value, thread: undefined });

/** `id` is any message of the thread, and the one that a reply answers. */
export function Thread({ id }: { id: string }): JSX.Element {
  const timeline = useMemo(() => new Timeline({ thread: id }), [id]);
  return (
    <aside class="thread" aria-label="Thread">
      <div class="bar">
        <h2>Thread</h2>
        <IconButton icon="close" label="Close the thread" onClick={closeThread} />
      </div>
      <MessageList timeline={timeline} label="Messages in the thread" empty="This thread is gone." />
      <Composer
        draft={Draft.for(`thread ${id}`)}
        destination={{ roomName: roomName.value, replyTo: id }}
        label="Reply in the thread"
        focused
        onSent={() => timeline.latest()}
      />
    </aside>
  );
}
