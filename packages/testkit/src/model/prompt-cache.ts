import { createHash } from 'node:crypto';
import type { Body } from './request.ts';
import type { Usage } from './turn.ts';

const CHARACTERS_PER_TOKEN = 4;

export function countTokens(text: string): number {
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}

/** Caches by exact prefix, as the API does, so a prompt that changes from turn to turn gets no hits. */
export class PromptCache {
  readonly #prefixes = new Set<string>();

  charge(body: Body): Omit<Usage, 'output_tokens'> {
    const parts = [...body.tools, ...body.system, ...body.messages.flatMap(({ content }) => content)];
    const hash = createHash('sha256').update(body.model);
    let total = 0;
    let hit = 0;
    let read = 0;
    let cached = 0;
    for (const [index, part] of parts.entries()) {
      const text = JSON.stringify({ ...part, cache_control: undefined });
      const prefix = hash.update(text).copy().digest('hex');
      total += countTokens(text);
      if (this.#prefixes.has(prefix)) hit = total;
      if (('cache_control' in part && part.cache_control) || (body.cache_control && index === parts.length - 1)) {
        this.#prefixes.add(prefix);
        read = hit;
        cached = total;
      }
    }
    return { input_tokens: total - cached, cache_read_input_tokens: read, cache_creation_input_tokens: cached - read };
  }
}
