/** In hexadecimal. `node:crypto` is slow to load, and most starts hash nothing. */
export function sha256(content: string | Uint8Array): string {
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(content).digest('hex');
}
