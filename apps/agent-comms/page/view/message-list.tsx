import { useSignalEffect } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Activity } from '../../src/ui/wire.ts';
import { activity, trouble } from '../state/live.ts';
import { roomName } from '../state/route.ts';
import type { Timeline } from '../state/timeline.ts';
import { Icon } from './icons.tsx';
import { rows } from './rows.tsx';
import { Scrolling } from './scrolling.ts';

interface Props {
  /** Another timeline needs another list: give each a `key`. */
  timeline: Timeline;
  label: string;
  empty: string;
  sought?: string;
}

/** Refreshes the timeline when its place has news, and when the server is back. */
function useNews(timeline: Timeline): void {
  const last = useRef<Activity | undefined>(activity.peek());
  useSignalEffect(() => {
    const [before, now] = [last.current, activity.value];
    if (trouble.value) return;
    last.current = now;
    const live = timeline.source.query === undefined;
    const cleared = live && roomName.peek() !== undefined && (now?.count ?? 0) < (before?.count ?? 0);
    const changed = live && now?.newest?.id !== before?.newest?.id;
    if (cleared) timeline.latest();
    else if (changed || timeline.shown.peek().error) timeline.refresh();
  });
}

export function MessageList({ timeline, label, empty, sought }: Props): JSX.Element {
  const list = useRef<HTMLDivElement>(null);
  const scrolling = useRef<Scrolling>(null);
  const shown = timeline.shown.value;
  const following = timeline.following.value;
  useNews(timeline);
  useLayoutEffect(() => {
    if (!list.current) return undefined;
    scrolling.current = new Scrolling(list.current, timeline, sought);
    const resizes = new ResizeObserver(() => scrolling.current?.restore());
    resizes.observe(list.current);
    return () => resizes.disconnect();
  }, [timeline, sought]);
  useLayoutEffect(() => scrolling.current?.restore(), [shown]);

  return (
    <div class="timeline">
      <div
        ref={list}
        class="list"
        role="log"
        // Scrolling loads messages too, so the new ones are announced elsewhere.
        aria-live="off"
        aria-label={label}
        aria-busy={!shown.loaded}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must reach what scrolls
        tabIndex={0}
        onScroll={() => scrolling.current?.scrolled()}
        onKeyDown={(event) => scrolling.current?.keyPressed(event)}
      >
        {shown.hasOlder && (
          <button type="button" class="earlier" tabIndex={-1} onClick={() => timeline.older()}>
            Earlier messages
          </button>
        )}
        {rows(shown, timeline.source, sought)}
        {shown.loaded && shown.messages.length === 0 && <p class="empty">{shown.error ?? empty}</p>}
      </div>
      {shown.loaded && !following && (
        <button type="button" class={shown.hasNewer ? 'jump news' : 'jump'} onClick={() => timeline.latest()}>
          <Icon name="down" />
          Jump to latest
        </button>
      )}
    </div>
  );
}
