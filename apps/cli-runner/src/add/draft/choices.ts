const CHOICE = /^[\w.+-]{1,40}$/;
const QUOTES = /^["'`]|["'`]$/g;

function listOf(text: string | undefined, separator: RegExp): string[] | undefined {
  const choices = text?.split(separator).map((choice) => choice.trim().replace(QUOTES, ''));
  const isClosed = choices?.every((choice) => CHOICE.test(choice) && !/^(?:\.\.\.|etc)$/.test(choice));
  return choices && isClosed && choices.length > 1 ? [...new Set(choices)] : undefined;
}

/** Choices in the notation of a library, which refuses any other value. */
export function declaredChoices(placeholder: string, description: string): string[] | undefined {
  const flat = description.replaceAll('\n', ' ');
  const bullets = description.split('Possible values:\n')[1]?.match(/(?<=^- )[^\s:]+/gm);
  return (
    listOf(/^\{(.*)\}$/.exec(placeholder)?.[1], /[,|]/) ??
    listOf(/\[(?:possible values|choices): ([^\]]*)\]/.exec(flat)?.[1], /,/) ??
    listOf(/\(choices: ("[^)]*?")(?:, (?:default|preset|env):|\))/.exec(flat)?.[1], /,/) ??
    listOf(bullets?.join(), /,/)
  );
}

/** Choices that the author spelt out by hand. The list may be incomplete. */
export function mentionedChoices(placeholder: string, description: string): string[] | undefined {
  const flat = description.replaceAll('\n', ' ');
  const alternatives = /^[<[(]?([a-z\d-]+(?:\|[a-z\d-]+){2,})[>\])]?$/.exec(placeholder)?.[1];
  // `<file|dir|url>` names kinds of value, and no values.
  const areKinds = /\b(?:file|path|dir|url|name|id|n|number|string)\b/.test(alternatives ?? '');
  return (
    listOf(areKinds ? undefined : alternatives, /\|/) ??
    listOf(/\{([\w|-]+)\}/.exec(flat)?.[1], /\|/) ??
    listOf(/\b(?:one of:?|[A-Z]{3,20} is) [([]?(.{3,200}?)(?:[)\];]|\.?$|\. | \()/.exec(flat)?.[1], /,? or |[,|]/)
  );
}
