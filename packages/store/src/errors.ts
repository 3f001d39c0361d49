import { TroikaError } from '@troika-mcp/core/validation';

export class StorageError extends TroikaError {
  constructor(message: string, options: { next?: string | undefined; cause?: unknown } = {}) {
    super('STORAGE_ERROR', message, options);
    this.name = 'StorageError';
  }
}

/** A failure that changed nothing and should pass, such as a held lock or a server that is restarting. */
export class PassingError extends StorageError {}
