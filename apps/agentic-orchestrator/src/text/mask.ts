import { maskSecrets } from '../review/secrets.ts';
import { ownSecrets } from '../settings/environment.ts';

/** All that goes into a prompt, a log or a comment passes through here. */
export function mask(text: string): string {
  return maskSecrets(text, ownSecrets());
}
