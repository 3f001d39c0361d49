import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { go, roomName, route } from '../state/route.ts';
import { Timeline } from '../state/timeline.ts';
import { Bar } from './bar.tsx';
import { Icon, IconButton } from './icons.tsx';
import { MessageList } from './message-list.tsx';

export function SearchBox(): JSX.Element {
  const box = useRef<HTMLInputElement>(null);
  const { place, scope, query = '' } = route.value;
  useLayoutEffect(() => {
    if (box.current) box.current.value = query;
  }, [query]);
  const submit = (event: Event): void => {
    event.preventDefault();
    const typed = box.current?.value.trim();
    go(typed ? { place, scope, query: typed } : { place });
  };
  return (
    <search>
      <form class="search" onSubmit={submit}>
        <Icon name="search" />
        <input ref={box} type="search" aria-label="Search messages" aria-keyshortcuts="/" placeholder="Search" />
      </form>
    </search>
  );
}

export function SearchResults({ query }: { query: string }): JSX.Element {
  const { place, scope } = route.value;
  const within = scope && roomName.value;
  const timeline = useMemo(() => new Timeline({ query, roomName: within }), [query, within]);
  const { messages, hasOlder, hasNewer, loaded } = timeline.shown.value;
  return (
    <>
      <Bar icon="search" title={query}>
        <p class="about" role="status">
          {loaded ? `${messages.length}${hasOlder || hasNewer ? '+' : ''} found` : 'Searching…'}
        </p>
        {roomName.value && (
          <button
            type="button"
            class="chip"
            aria-pressed={Boolean(within)}
            onClick={() => go({ place, query, scope: within ? undefined : 'room' })}
          >
            Only #{roomName.value}
          </button>
        )}
        <IconButton icon="close" label="Close the search" onClick={() => go({ place })} />
      </Bar>
      <MessageList key={timeline} timeline={timeline} label="Search results" empty="No message holds this text." />
    </>
  );
}
