import type { Call } from './tool.ts';

type Action = () => unknown;

async function runEach(actions: Action[]): Promise<void> {
  for (const action of actions) {
    try {
      await action();
    } catch (error) {
      console.error(error);
    }
  }
}

/** A `Call` together with the controls that only the serving side may use. */
export class ToolCall implements Call {
  readonly via: Call['via'];
  readonly maxWaitMs: number;
  readonly #controller = new AbortController();
  readonly #deliveredActions: Action[] = [];
  readonly #lostActions: Action[] = [];
  #showProgress: ((message: string) => void) | undefined;
  #delivery: Promise<void> | undefined;

  constructor(via: Call['via'], maxWaitMs: number, showProgress?: (message: string) => void) {
    this.via = via;
    this.maxWaitMs = maxWaitMs;
    this.#showProgress = showProgress;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Whether a late cancellation would have anything to take back. */
  get hasStake(): boolean {
    return this.#lostActions.length > 0;
  }

  progress(message: string): void {
    this.#showProgress?.(message);
  }

  onDelivered(action: Action): void {
    this.#deliveredActions.push(action);
  }

  onLost(action: Action): void {
    this.#lostActions.push(action);
  }

  /** Progress after the reply makes some clients drop the connection. */
  endProgress(): void {
    this.#showProgress = undefined;
  }

  abort(): void {
    this.endProgress();
    this.#controller.abort();
  }

  delivered(): Promise<void> {
    this.#delivery = runEach(this.#deliveredActions.splice(0));
    return this.#delivery;
  }

  async lost(): Promise<void> {
    this.#deliveredActions.length = 0;
    if (this.#delivery) await this.#delivery;
    await runEach(this.#lostActions.splice(0));
  }
}
