import { computed, effect, signal } from '@preact/signals';
import type { Activity, Overview } from '../../src/ui/wire.ts';
import { overview, visible } from './live.ts';
import { DIRECT, pane, route } from './route.ts';

// What the person has seen is this tab's business. The store's unread marks belong to the agents' waits.

export interface Unseen {
  count: number;
  /** Some of it is addressed to the person. */
  personal: boolean;
}

const seen = signal<Map<string, Activity> | undefined>(undefined);

const placesIn = ({ rooms, direct }: Overview): [string, Activity][] => [
  [DIRECT, direct],
  ...rooms.map((room): [string, Activity] => [room.name, room]),
];

export const unseen = computed(() => {
  const places = overview.value && seen.value ? placesIn(overview.value) : [];
  return new Map<string, Unseen>(
    places.map(([place, now]) => {
      const then = seen.value?.get(place);
      const count = Math.max(0, now.count - (then?.count ?? 0));
      return [place, { count, personal: count > 0 && (place === DIRECT || now.mention !== then?.mention) }];
    }),
  );
});

export function trackUnseen(): void {
  effect(() => {
    if (!overview.value) return;
    const { place: open, query } = route.value;
    const looking = visible.value && query === undefined && pane.value === 'messages';
    const before = seen.peek();
    const marks = placesIn(overview.value).map(([place, now]): [string, Activity] => {
      if (!before || (looking && place === open)) return [place, now];
      const then = before.get(place);
      // A count that has fallen means that the room was cleared.
      return [place, then && then.count <= now.count ? then : { count: 0 }];
    });
    seen.value = new Map(marks);
  });
  effect(() => {
    const news = [...unseen.value.values()];
    const total = news.reduce((sum, { count }) => sum + count, 0);
    const badge = total > 0 ? `(${news.some(({ personal }) => personal) ? '@' : ''}${total}) ` : '';
    const { place } = route.value;
    document.title = `${badge}${place ? `${place === DIRECT ? 'Direct messages' : `#${place}`} · ` : ''}agent-comms`;
  });
}
