import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { ValidationError } from '@troika-mcp/core/validation';

const SIZE_LIMIT = 4 * 1024 * 1024;

const withLf = (text: string): string => text.replaceAll('\r\n', '\n');

/** A file that the model sees with plain line feeds, and whose other bytes survive an edit whatever their encoding. */
export class SourceFile {
  /** With LF line ends and no BOM. */
  readonly text: string;
  /** If not, each byte is shown as its Latin-1 character. */
  readonly isUtf8: boolean;
  readonly #bom: string;
  readonly #raw: string;

  constructor(bytes: Buffer) {
    this.isUtf8 = isUtf8(bytes);
    const decoded = bytes.toString(this.isUtf8 ? 'utf8' : 'latin1');
    this.#bom = decoded.startsWith('\ufeff') ? '\ufeff' : '';
    this.#raw = decoded.slice(this.#bom.length);
    this.text = withLf(this.#raw);
  }

  static async read(path: string): Promise<SourceFile> {
    // Reading a named pipe would never end.
    const info = await stat(path);
    if (!info.isFile()) throw new ValidationError('That is not a file.', 'To list a folder, run ls.');
    const bytes = info.size <= SIZE_LIMIT ? await readFile(path) : undefined;
    if (bytes && !bytes.includes(0)) return new SourceFile(bytes);
    throw new ValidationError('The file is binary, UTF-16 or larger than 4 MB.', 'Use a command on it.');
  }

  /** The file's bytes with the one occurrence of `oldText` replaced. */
  replace(oldText: string, newText: string): Buffer {
    const wanted = withLf(oldText);
    const at = this.text.indexOf(wanted);
    if (at < 0) throw new ValidationError('The file does not contain old_text.', 'Read it again and copy the text.');
    if (wanted !== this.text && this.text.includes(wanted, at + 1)) {
      throw new ValidationError('old_text occurs more than once.', 'Add the lines around it.');
    }
    if (!this.isUtf8 && newText.match(/\P{ASCII}/gu)?.some((character) => !wanted.includes(character))) {
      throw new ValidationError('The file is not UTF-8, so only ASCII can be added to it.', 'Use iconv for more.');
    }
    const crlfCount = this.#raw.length - this.text.length;
    const isCrlf = crlfCount * 2 > this.text.split('\n').length - 1;
    const inserted = isCrlf ? withLf(newText).replaceAll('\n', '\r\n') : newText;
    const [before, after] = [this.#rawOffset(at), this.#rawOffset(at + wanted.length)];
    const edited = this.#bom + this.#raw.slice(0, before) + inserted + this.#raw.slice(after);
    return Buffer.from(edited, this.isUtf8 ? 'utf8' : 'latin1');
  }

  #rawOffset(offset: number): number {
    let raw = offset;
    for (const { index } of this.#raw.matchAll(/\r\n/g)) {
      if (index >= raw) break;
      raw++;
    }
    return raw;
  }
}
