/** A failure that the caller can act on. `code` is stable; `next` says what to do about it. */
export class TroikaError extends Error {
  readonly code: string;
  readonly next: string | undefined;

  constructor(code: string, message: string, options: { next?: string | undefined; cause?: unknown } = {}) {
    super(message, options);
    // Spelt as a string, since a bundler may rename the class.
    this.name = 'TroikaError';
    this.code = code;
    this.next = options.next;
  }
}

export class ValidationError extends TroikaError {
  constructor(message: string, next?: string) {
    super('VALIDATION_ERROR', message, { next });
    this.name = 'ValidationError';
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a failed system call, such as `ENOENT`. */
export function errnoOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** The one shape in which models and people see a failure: `CODE: cause next-step`. */
export function formatError(error: unknown): string {
  if (!(error instanceof TroikaError)) return `INTERNAL_ERROR: ${messageOf(error)}`;
  return `${error.code}: ${error.message}${error.next ? ` ${error.next}` : ''}`;
}
