import { errnoOf, messageOf } from '@troika-mcp/core/validation';
import { PassingError, StorageError } from '../errors.ts';

const ADVICE: [code: RegExp, next: string][] = [
  [/^(SQLITE_FULL|SQLITE_IOERR|ENOSPC|EDQUOT|EFBIG)/, 'Nothing was changed. Check the free disk space and try again.'],
  [/^SQLITE_(CORRUPT|NOTADB)/, 'The file is left as it is. Restore a backup, or move it away to start afresh.'],
  [/^(SQLITE_(CANTOPEN|READONLY|PERM)|EACCES|EPERM|EROFS|ENOTDIR|EEXIST)/, 'Check that its folder can be written.'],
];

export function sqliteFailure(file: string, cause: unknown): StorageError {
  const code = errnoOf(cause) ?? '';
  if (/^SQLITE_(BUSY|PROTOCOL)/.test(code)) {
    return new PassingError(`Another process keeps ${file} locked.`, { next: 'Try again.', cause });
  }
  const next = ADVICE.find(([pattern]) => pattern.test(code))?.[1];
  return new StorageError(`The store ${file} failed: ${messageOf(cause)}.`, { next, cause });
}
