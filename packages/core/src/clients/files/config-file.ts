import { isUtf8 } from 'node:buffer';
import { messageOf, physicalPath, TroikaError } from '../../validation/index.ts';
import { type Format, isSame, isTable, type KeyPath, valueAt } from './format.ts';
import { jsonFormat } from './json-format.ts';
import { readIfPresent, replaceFile, requireWritable } from './replace-file.ts';
import { tomlFormat } from './toml-format.ts';

const BOM = '\ufeff';

const refusal = (cause: string): TroikaError => new TroikaError('BAD_CONFIG', cause, { next: 'Nothing was changed.' });

/** A client's config, changed in memory until `save`. */
export class ConfigFile {
  readonly path: string;
  readonly #bytes: Buffer | undefined;
  readonly #format: Format;
  readonly #bom: string;
  readonly #changes: string[] = [];
  #text: string;
  #value: unknown;

  static read(path: string): ConfigFile {
    return new ConfigFile(path, readIfPresent(path));
  }

  constructor(path: string, bytes?: Buffer) {
    if (bytes && (!isUtf8(bytes) || bytes.includes(0))) throw refusal(`${path} is not UTF-8 text. Save it as UTF-8.`);
    const saved = bytes?.toString() ?? '';
    this.path = path;
    this.#bytes = bytes;
    this.#format = path.endsWith('.toml') ? tomlFormat : jsonFormat;
    this.#bom = saved.startsWith(BOM) ? BOM : '';
    this.#text = saved.trim() === '' ? this.#format.empty : saved.slice(this.#bom.length);
    try {
      this.#value = this.#format.parse(path, this.#text);
    } catch (error) {
      throw refusal(messageOf(error).startsWith(path) ? messageOf(error) : `${path}: ${messageOf(error)}.`);
    }
    if (!isTable(this.#value)) throw refusal(`${path} must hold one object.`);
  }

  get text(): string {
    return this.#bom + this.#text;
  }

  get isChanged(): boolean {
    return this.#changes.length > 0;
  }

  get summary(): string {
    const target = this.#target;
    return `${this.path}${target === this.path ? '' : ` (${target})`}: ${this.#changes.join('. ')}.`;
  }

  get #target(): string {
    return physicalPath(process.cwd(), this.path);
  }

  get(path: KeyPath): unknown {
    return valueAt(this.#value, path);
  }

  /** The list at `path`, which need not exist. */
  list(path: KeyPath): unknown[] {
    const value = this.get(path);
    if (value === undefined || Array.isArray(value)) return value ?? [];
    throw refusal(`In ${this.path}, "${path.join('.')}" must be a list.`);
  }

  /** Sets one value, with any objects that lead to it. `undefined` removes it. */
  set(path: KeyPath, value: unknown): void {
    if (isSame(this.get(path), value)) return;
    const key = path.at(-1);
    const above = path.slice(0, -1);
    const parent = this.get(above);
    if (parent === undefined) this.set(above, typeof key === 'number' ? [value] : { [String(key)]: value });
    else if (typeof key === 'number' || isTable(parent)) this.#rewrite(path, value);
    else throw refusal(`In ${this.path}, "${above.join('.')}" must be an object.`);
  }

  /** Sets the fields of `value` one by one, so that those that are right already keep their look and comments. */
  merge(path: KeyPath, value: unknown): void {
    if (!isTable(value) || !isTable(this.get(path))) this.set(path, value);
    else for (const [key, field] of Object.entries(value)) this.merge([...path, key], field);
  }

  /** Makes some edits, and records them under `label` if they changed anything. */
  change(label: string, edit: () => void): boolean {
    const before = this.#text;
    edit();
    if (this.#text === before) return false;
    if (this.#bytes) requireWritable(this.#target);
    this.#changes.push(label);
    return true;
  }

  save(): void {
    replaceFile(this.#target, this.#bytes, this.text);
  }

  #rewrite(path: KeyPath, value: unknown): void {
    this.#text = this.#format.set(this.#text, path, value);
    this.#value = this.#format.parse(this.path, this.#text);
  }
}
