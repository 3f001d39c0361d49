import { computed, signal } from '@preact/signals';
import type { Message } from '../../src/ui/wire.ts';
import { keepToken, toSearch } from './client.ts';

/** What is on show. It is kept in the address, so that reloading and the Back button work. */
export type Route = {
  /** A room's name, or `DIRECT`. */
  place?: string;
  thread?: string;
  /** The message to open the list at, in place of the newest. */
  at?: string;
  /** Whom a direct message is begun for. */
  to?: string;
  query?: string;
  /** Set when the search keeps to the room. */
  scope?: 'room';
};

/** No room can have this name. */
export const DIRECT = '@';

export const route = signal<Route>({});

export const roomName = computed(() => (route.value.place === DIRECT ? undefined : route.value.place));

/** What a window that is too narrow for everything shows. */
export const pane = signal<'rooms' | 'messages' | 'details'>('messages');

export function showMessages(): void {
  pane.value = 'messages';
}

export const linkTo = (target: Route): string => `#${toSearch(target)}`;

export const placeOf = (message: Message): string => message.roomName ?? DIRECT;

export function go(target: Route, how: 'pushState' | 'replaceState' = 'pushState'): void {
  history[how](null, '', linkTo(target));
  route.value = target;
  showMessages();
}

export function followAddress(): void {
  const read = (): void => {
    const { token, ...target } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    if (token) keepToken(token);
    // The token leaves the address bar, where it would show on a shared screen.
    go(token ? route.value : target, 'replaceState');
  };
  addEventListener('hashchange', read);
  read();
}
