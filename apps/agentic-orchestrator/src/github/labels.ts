import { type GitHub, ignoring } from './github.ts';

export interface Label {
  name: string;
  color: string;
  description: string;
}

/** GitHub ignores case, and editors add or drop the variation selector after an emoji. */
export const labelKey = (name: string): string => name.normalize('NFC').replaceAll('\ufe0f', '').toLowerCase();

/** The labels of one issue. Labels are added and removed one by one, so what people set meanwhile stays. */
export class IssueLabels {
  readonly #github: GitHub;
  readonly #issue: number;
  #current: string[];
  #inRepository: string[] | undefined;

  constructor(github: GitHub, issue: { number: number; labels: string[] }) {
    this.#github = github;
    this.#issue = issue.number;
    this.#current = issue.labels;
  }

  has(label: Label): boolean {
    return this.#current.some((name) => labelKey(name) === labelKey(label.name));
  }

  /** Puts `wanted` on the issue, creating those that the repository lacks, and takes off the rest of `rivals`. */
  async set(wanted: readonly Label[], rivals: readonly Label[] = []): Promise<void> {
    const target = { issue_number: this.#issue };
    const labels: string[] = [];
    for (const label of wanted) if (!this.has(label)) labels.push(await this.#ensure(label));
    if (labels.length > 0) {
      const { data } = await this.#github.request((api, repo) => api.issues.addLabels({ ...repo, ...target, labels }));
      this.#current = data.map(({ name }) => name);
    }
    const unwanted = new Set(rivals.map(({ name }) => labelKey(name)));
    for (const { name } of wanted) unwanted.delete(labelKey(name));
    for (const name of this.#current.filter((present) => unwanted.has(labelKey(present)))) {
      await this.#github
        .request((api, repo) => api.issues.removeLabel({ ...repo, ...target, name }))
        .catch(ignoring(404));
      this.#current = this.#current.filter((present) => present !== name);
    }
  }

  /** The label's name as the repository spells it. */
  async #ensure(label: Label): Promise<string> {
    this.#inRepository ??= await this.#github.request(async (api, repo) =>
      (await api.paginate(api.issues.listLabelsForRepo, { ...repo, per_page: 100 })).map(({ name }) => name),
    );
    const existing = this.#inRepository.find((name) => labelKey(name) === labelKey(label.name));
    if (existing) return existing;
    // 422: another run, or an attempt whose answer was lost, has just made it.
    await this.#github.request((api, repo) => api.issues.createLabel({ ...repo, ...label })).catch(ignoring(422));
    this.#inRepository.push(label.name);
    return label.name;
  }
}
