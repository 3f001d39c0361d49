import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { activity, overview, person, room, trouble } from '../state/live.ts';
import { DIRECT, pane, route } from '../state/route.ts';
import { Bar } from './bar.tsx';
import { DirectMessages, Room, Thread } from './conversation.tsx';
import { Details } from './details.tsx';
import { shortcut, useFocusRecovery } from './focus.ts';
import { SearchResults } from './search.tsx';
import { Sidebar } from './sidebar.tsx';

function Main(): JSX.Element {
  const { place, query, to } = route.value;
  if (query !== undefined) return <SearchResults query={query} />;
  if (place === DIRECT) return <DirectMessages key={to} />;
  if (room.value) return <Room key={place} {...room.value} />;
  return (
    <>
      <Bar icon="hash" title={place ?? 'No rooms yet'} />
      <p class="empty">
        {place
          ? 'This room does not exist, or is invite-only.'
          : 'Ask an agent to create a room, and it will appear here.'}
      </p>
    </>
  );
}

/** Reads the newest message of the place on show to a screen reader. */
function Announcer(): JSX.Element {
  const newest = activity.value?.newest;
  return (
    <p class="unseen" aria-live="polite" data-announcer>
      {newest && newest.agentName !== person.value && (
        <span key={newest.id}>{`${newest.agentName}: ${newest.message}`}</span>
      )}
    </p>
  );
}

function Columns(): JSX.Element {
  const { thread, query } = route.value;
  useFocusRecovery();
  return (
    <div class="app" data-shows={pane.value}>
      <Sidebar />
      <main>
        <Main />
      </main>
      {thread && <Thread key={thread} id={thread} />}
      {!thread && query === undefined && room.value && <Details />}
    </div>
  );
}

export function App(): JSX.Element {
  useLayoutEffect(() => addEventListener('keydown', shortcut), []);
  return (
    <>
      <p class="trouble" role="alert">
        {trouble.value}
      </p>
      {overview.value && <Columns key={person.value} />}
      <Announcer />
    </>
  );
}
