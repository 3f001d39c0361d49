import type { Tree } from './tree.ts';
import type { TreeStore } from './tree-store.ts';

/** A folder that holds one version of the code at a time. */
export class Copy {
  readonly #store: TreeStore;
  readonly #folder: string;
  #shown: Tree;

  /** `shown` is what the folder holds now. */
  constructor(store: TreeStore, folder: string, shown: Tree) {
    this.#store = store;
    this.#folder = folder;
    this.#shown = shown;
  }

  /** Touches only the files that differ, so what commands have installed or updated stays. */
  async show(tree: Tree): Promise<void> {
    await this.#store.switchFiles(this.#shown, tree, this.#folder);
    this.#shown = tree;
  }

  /** Shows `tree` for as long as `work` takes. */
  async showing<Result>(tree: Tree, work: () => Promise<Result>): Promise<Result> {
    const before = this.#shown;
    await this.show(tree);
    return work().finally(() => this.show(before));
  }
}
