import type { Timeline } from '../state/timeline.ts';

/** More is loaded this far from an end, so that it is there before the reader is. */
const NEAR_PX = 600;
const AT_END_PX = 8;

const rowsOf = (list: HTMLElement): HTMLElement[] => [...list.querySelectorAll<HTMLElement>('article')];
/** A row's top moves when it gains or loses its heading, but its bottom stays. */
const bottomOf = (row: HTMLElement): number => row.offsetTop + row.offsetHeight;

/** Keeps the reader's place while messages come and go around it, and loads more near either end. */
export class Scrolling {
  readonly #list: HTMLElement;
  readonly #timeline: Timeline;
  #sought: string | undefined;
  #top = 0;
  #anchor: { row: HTMLElement; bottom: number } | undefined;

  constructor(list: HTMLElement, timeline: Timeline, sought: string | undefined) {
    this.#list = list;
    this.#timeline = timeline;
    this.#sought = sought;
  }

  /** After the content or the size has changed. */
  restore(): void {
    const list = this.#list;
    if (!this.#measurable) return;
    const sought = this.#sought && rowsOf(list).find((row) => row.dataset.id === this.#sought);
    this.#sought = undefined;
    if (sought) {
      sought.scrollIntoView({ block: 'center' });
      sought.focus();
    } else if (this.#timeline.following.peek()) list.scrollTop = list.scrollHeight;
    else if (this.#anchor?.row.isConnected) list.scrollTop += bottomOf(this.#anchor.row) - this.#anchor.bottom;
    this.#notePlace();
    if (!this.#timeline.following.peek()) this.scrolled();
  }

  scrolled(): void {
    if (!this.#measurable) return;
    const { scrollTop, scrollHeight, clientHeight } = this.#list;
    const { hasOlder, hasNewer, error } = this.#timeline.shown.peek();
    const below = scrollHeight - scrollTop - clientHeight;
    const atEnd = below < AT_END_PX;
    const { following } = this.#timeline;
    // Only moving up leaves the end: it also recedes when the list grows or the window shrinks.
    following.value = following.peek() ? atEnd || scrollTop >= this.#top : atEnd && !hasNewer;
    this.#notePlace();
    if (error || following.peek()) return;
    if (hasOlder && scrollTop < NEAR_PX) this.#timeline.older();
    else if (hasNewer && below < NEAR_PX) this.#timeline.newer();
  }

  keyPressed(event: KeyboardEvent): void {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.key === 'End') {
      this.#list.focus();
      this.#timeline.latest();
    } else if (step) {
      const rows = rowsOf(this.#list);
      const current = rows.findIndex((row) => row.contains(document.activeElement));
      const lastInSight = (row: HTMLElement): boolean => row.offsetTop < this.#list.scrollTop + this.#list.clientHeight;
      const next = current === -1 ? rows.findLast(lastInSight) : rows[current + step];
      next?.focus({ preventScroll: true });
      next?.scrollIntoView({ block: 'nearest' });
    } else return;
    event.preventDefault();
  }

  get #measurable(): boolean {
    return this.#list.clientHeight > 0 && this.#timeline.shown.peek().loaded;
  }

  #notePlace(): void {
    const row = rowsOf(this.#list).find((candidate) => bottomOf(candidate) > this.#list.scrollTop);
    this.#top = this.#list.scrollTop;
    this.#anchor = row && { row, bottom: bottomOf(row) };
  }
}
