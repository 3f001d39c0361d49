const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = Array.from('"\\,[{', (character) => character.charCodeAt(0));

/**
 * Whether JSON text opens or separates more than `limit` items, told without building them: parsed, `{}` takes
 * thirty times its size. An empty list or object counts as one item.
 */
export function hasMoreItems(json: string, limit: number): boolean {
  if (json.length <= limit) return false;
  let items = 0;
  let isInText = false;
  for (let at = 0; at < json.length && items <= limit; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) isInText = !isInText;
    else if (isInText) at += code === BACKSLASH ? 1 : 0;
    else if (code === COMMA || code === BRACKET || code === BRACE) items++;
  }
  return items > limit;
}
