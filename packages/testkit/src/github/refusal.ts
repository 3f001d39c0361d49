const BODY_LIMIT = 65_536;

/** An error reply, in GitHub's shape. */
export class Refusal extends Error {
  readonly status: number;
  readonly errors: unknown[] | undefined;

  constructor(status: number, message: string, errors?: unknown[]) {
    super(message);
    this.status = status;
    this.errors = errors;
  }
}

export function invalid(resource: string, detail: { field?: string; code?: string; message?: string }): Refusal {
  return new Refusal(422, 'Validation Failed', [{ resource, code: 'custom', ...detail }]);
}

export function found<T>(value: T | undefined, message = 'Not Found'): T {
  if (value === undefined) throw new Refusal(404, message);
  return value;
}

export function checkLength(resource: string, field: string, text: unknown, limit = BODY_LIMIT): void {
  if (typeof text !== 'string' || [...text].length <= limit) return;
  throw invalid(resource, { field, message: `${field} is too long (maximum is ${limit} characters)` });
}

export function checkText(resource: string, field: string, text: unknown, limit = BODY_LIMIT): void {
  if (!String(text ?? '').trim()) throw invalid(resource, { field, code: 'missing_field' });
  checkLength(resource, field, text, limit);
}
