import { batch, computed, signal } from '@preact/signals';
import type { Activity, Overview, RoomSummary } from '../../src/ui/wire.ts';
import { Refusal, readOverview, reasonOf } from './client.ts';
import { DIRECT, go, roomName, route } from './route.ts';

const PACE_MS = 50;
const RETRY_MS = 1000;
const HIDDEN_POLL_MS = 3000;

export const overview = signal<Overview | undefined>(undefined);
/** Why the page is not live at the moment. */
export const trouble = signal<string | undefined>(undefined);
export const visible = signal(!document.hidden);

export const person = computed(() => overview.value?.person ?? '');
export const room = computed(() => overview.value?.rooms.find(({ name }) => name === roomName.value));
/** Who is in the room on show, and what they have claimed. */
export const company = computed(() =>
  overview.value?.open?.name === roomName.value ? overview.value?.open : undefined,
);
export const activity = computed((): Activity | undefined =>
  route.value.place === DIRECT ? overview.value?.direct : room.value,
);

function pause(ms: number, cutShort: AbortSignal): Promise<unknown> {
  return new Promise((resolve) => {
    setTimeout(resolve, cutShort.aborted ? 0 : ms);
    cutShort.addEventListener('abort', resolve);
  });
}

function show(next: Overview): void {
  const lastActive = (summary: RoomSummary): string => summary.newest?.timestamp ?? '';
  batch(() => {
    trouble.value = undefined;
    if (next.version !== overview.value?.version) overview.value = next;
    if (route.value.place !== undefined) return;
    const [liveliest] = next.rooms.toSorted((a, b) => lastActive(b).localeCompare(lastActive(a)));
    if (liveliest) go({ ...route.value, place: liveliest.name }, 'replaceState');
  });
}

/** Asks for the overview again and again. The server holds each request until there is something new. */
export async function stayCurrent(): Promise<never> {
  let round = new AbortController();
  document.addEventListener('visibilitychange', () => {
    visible.value = !document.hidden;
  });
  for (const input of [roomName, visible]) input.subscribe(() => round.abort());
  for (;;) {
    round = new AbortController();
    // A browser allows six connections to one host, so a hidden tab holds none open.
    const known = visible.value && !trouble.value ? overview.value?.version : undefined;
    try {
      show(await readOverview({ roomName: roomName.value, known }, round.signal));
      await pause(visible.value ? PACE_MS : HIDDEN_POLL_MS, round.signal);
    } catch (error) {
      if (round.signal.aborted) continue;
      trouble.value = error instanceof Refusal ? error.message : `${reasonOf(error)} Reconnecting…`;
      await pause(RETRY_MS, round.signal);
    }
  }
}
