import { formatBytes } from '@troika-mcp/core/process';
import { TroikaError } from '@troika-mcp/core/validation';
import type { Clone } from '../clone/clone.ts';
import { runGitForBytes } from '../git/run-git.ts';
import type { Lease } from './lease.ts';

/** All other writers wait while one pack is sent. */
const PACK_LIMIT = 50_000_000;

/** Carries an unfinished run's commits in a shared journal, so that any clone can go on from them. */
export class SharedCommits {
  readonly #lease: Lease;
  readonly #clone: Clone;

  constructor(lease: Lease, clone: Clone) {
    this.#lease = lease;
    this.#clone = clone;
  }

  /** Comes before the result that names `commit`. `start` is on GitHub, and what it holds is left out. */
  async keep(run: string, commit: string, start: string): Promise<void> {
    const known = [start, ...(await this.#idsOf(run))];
    if (known.includes(commit)) return;
    const input = `${[commit, ...known.map((id) => `^${id}`)].join('\n')}\n`;
    const pack = await runGitForBytes(this.#clone, ['pack-objects', '--quiet', '--revs', '--stdout'], { input });
    if (pack.length > PACK_LIMIT) {
      const sizes = `${formatBytes(pack.length)}, and a shared journal takes ${formatBytes(PACK_LIMIT)}`;
      throw new TroikaError('CHANGE_TOO_LARGE', `A task's commit packs to ${sizes}.`, {
        next: 'List generated files in .gitignore, and restart the run.',
      });
    }
    await this.#lease.write((db) =>
      db
        .insertInto('commits')
        .values({ run_id: run, id: commit, pack })
        .onConflict((clash) => clash.doNothing())
        .execute(),
    );
  }

  /** Adds to the clone what was made elsewhere. */
  async restore(run: string): Promise<void> {
    for (const id of await this.#idsOf(run)) {
      if (await this.#clone.find(id)) continue;
      const { pack } = await this.#lease.store.read((db) =>
        db
          .selectFrom('commits')
          .select('pack')
          .where(({ and }) => and({ run_id: run, id }))
          .executeTakeFirstOrThrow(),
      );
      await this.#clone.git(['index-pack', '--stdin'], { input: pack });
    }
  }

  async #idsOf(run: string): Promise<string[]> {
    const rows = await this.#lease.store.read((db) =>
      db.selectFrom('commits').select('id').where('run_id', '=', run).execute(),
    );
    return rows.map(({ id }) => id);
  }
}
