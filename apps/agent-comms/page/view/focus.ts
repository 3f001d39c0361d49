import { useLayoutEffect, useRef } from 'preact/hooks';
import { go, pane, route, showMessages } from '../state/route.ts';
import { belongsToIme } from './composer.tsx';
import { closeThread } from './conversation.tsx';

const focus = (selector: string): void => document.querySelector<HTMLElement>(selector)?.focus();

/** `/` leads to the search, and Escape leaves whatever was opened last. */
export function shortcut(event: KeyboardEvent): void {
  if (belongsToIme(event) || event.ctrlKey || event.metaKey) return;
  const { place, thread, query } = route.value;
  if (event.key === '/' && !(event.target as Element).matches('input, textarea')) {
    event.preventDefault();
    const box = document.querySelector<HTMLElement>('search input');
    if (box?.checkVisibility()) box.focus();
    else {
      pane.value = 'rooms';
      requestAnimationFrame(() => box?.focus());
    }
  } else if (event.key !== 'Escape') return;
  else if (pane.value !== 'messages') showMessages();
  else if (thread) closeThread();
  else if (query !== undefined) go({ place });
}

/** When what had the focus is closed or hidden, the focus goes to what has taken its place. */
export function useFocusRecovery(): void {
  const { place, thread, query } = route.value;
  const shown = pane.value;
  const lastThread = useRef<string | undefined>(undefined);
  const started = useRef(false);
  useLayoutEffect(() => {
    const closed = lastThread.current;
    const active = document.activeElement;
    const lost = started.current && (active === document.body || !active?.checkVisibility());
    lastThread.current = thread;
    started.current = place !== undefined;
    if (!lost) return;
    focus(shown === 'messages' ? 'main .list' : `.app > [data-pane="${shown}"]`);
    if (closed) focus(`main [data-id="${CSS.escape(closed)}"]`);
  }, [place, thread, query, shown]);
}
