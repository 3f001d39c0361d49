import { type Parameter, snakeCase } from '@troika-mcp/core/mtdf';
import type { Doubt } from '../doubts.ts';
import type { Library } from '../help/style.ts';
import { declaredChoices, mentionedChoices } from './choices.ts';

/** What the help shows of an option or an operand that has a value. */
export interface Clues {
  name: string;
  placeholder: string;
  description: string;
  library: Library | undefined;
  isOperand: boolean;
}

export interface ValueGuess {
  type: 'string' | 'integer' | 'number';
  isRepeatable: boolean;
  isPath: boolean;
  choices: string[] | undefined;
  doubts: Doubt[];
}

/** The names of types that Go's flag packages print in place of a placeholder. */
const GO_TYPE = /^(string|u?int|float|duration|bool|list|map|stringTo[A-Z][a-z]+)\d*(s|Slice|Array)?$/;

// These match the last word of a snake-cased name or placeholder.
const WHOLE =
  /(?:^|_)(?:n|num|number|int|integer|count|port|jobs|threads|depth|lines|width|length|cols|columns|retries|pid)$/;
const FRACTION = /(?:^|_)(?:float|seconds|secs|ratio)$/;
const WITH_UNIT = /(?:^|_)(?:size|bytes|duration|time|interval|range|version|mode|list|quota)$/;
const PATH = /(?:file|filename|dir|directory|directories|folder|path|pathspec)s?\d?$/;
const NO_PATH = /(?:^|_)(?:profile|pattern|glob|regexp?|url|format|type|name|xpath|jsonpath|separator|ext|mode)s?$/;
const PATH_OPERAND = /(?:^|_)(?:input|output|source|src|dest|destination|dst|target|archive|script|config)s?$/;

const PATH_SENTENCE =
  /^(?:(?!of |for )\S+ ){0,3}(?:path|file|filename|directory|folder)s?(?: (?:to|of|for|where|in|with|that|containing)\b|[.,:]| \(|$)/i;
const GIVEN_PATH = /^[^.]*\b(?:the given|the specified|this) (?:\S+ )?(?:file|directory|folder|path)s?\b/i;
const REPEATABLE =
  /\b(?:(?:multiple|several|many) times|more than once|repeatable|by repeating|(?:can|may) be repeated|repeatedly|(?:specify|accepts?|allows?) multiple|default: \[\])|\[array\]/i;

function numberType({ name, placeholder, description }: Clues): ValueGuess['type'] {
  const [shown, own] = [snakeCase(placeholder), snakeCase(name)];
  const fallback = /default(?:s to| is|:|=)? "?(-?\d+(\.\d+)?)(?:[)\],]|\.?$|\.\s)/i.exec(description);
  const hasOtherDefault = !fallback && /default: "?[a-z]+"?[)\]]/i.test(description) && !/none/i.test(description);
  const takesWord = hasOtherDefault || /["'`][a-z]+["'`]/.test(description);
  if (/[,|:=[]/.test(placeholder) || takesWord || WITH_UNIT.test(shown) || WITH_UNIT.test(own)) return 'string';
  if (fallback?.[2] || FRACTION.test(shown) || /\[number\]/.test(description)) return 'number';
  if (WHOLE.test(shown) || /^(?:max|min|num)_/.test(shown)) return 'integer';
  const counts = /^(?:\S+ ){0,3}number of\b/i.test(description);
  return fallback || counts ? 'integer' : 'string';
}

function isPath({ name, placeholder, description, isOperand }: Clues): boolean {
  const shown = GO_TYPE.test(placeholder) ? [] : placeholder.split(/[|/]/).map(snakeCase);
  const names = [...shown, snakeCase(name)];
  for (const each of names) {
    if (NO_PATH.test(each) && !/file_name$/.test(each)) continue;
    if (PATH.test(each.replace(/_name$/, '')) && !/profiles?$/.test(each)) return true;
    if (isOperand && PATH_OPERAND.test(each)) return true;
  }
  return !names.some((each) => NO_PATH.test(each)) && (PATH_SENTENCE.test(description) || GIVEN_PATH.test(description));
}

/** A wrong guess refuses a good value, so whatever has no clear sign stays text. */
export function guessValue(given: Clues): ValueGuess {
  const clues = { ...given, description: given.description.replace(/\s+/g, ' ') };
  const { placeholder, description, library, isOperand } = clues;
  const [, goType, goList] = (!isOperand && library !== 'commander' && GO_TYPE.exec(placeholder)) || [];
  const isDeclaredList = goList !== undefined || (library === 'cobra' && /^(?:list|map|stringTo)/.test(goType ?? ''));
  const isRepeatable = isDeclaredList || (!isOperand && REPEATABLE.test(description));

  // A value that is itself a list, as in `a,b`, matches no single choice.
  const isList = /\bcomma|\bseparated\b/i.test(description.replace(/command/gi, ''));
  const declared = isList ? undefined : declaredChoices(placeholder, given.description);
  const choices = declared ?? (isList || isOperand ? undefined : mentionedChoices(placeholder, description));
  const declaredType = goType?.endsWith('int') ? 'integer' : goType === 'float' ? 'number' : 'string';
  const type = choices || isList ? 'string' : goType ? declaredType : numberType(clues);
  const namesPath = type === 'string' && !choices && isPath(clues);

  const doubts: (Doubt | false)[] = [
    namesPath && 'path',
    isOperand && type === 'string' && !namesPath && !choices && 'text',
    type !== 'string' && !goType && 'number',
    choices !== declared && 'choices',
    isRepeatable && !isDeclaredList && 'repeatable',
  ];
  return { type, isRepeatable, isPath: namesPath, choices, doubts: doubts.filter((doubt) => doubt !== false) };
}

export function typeFields({ type, isPath, choices }: ValueGuess, isArray: boolean): Omit<Parameter, 'name'> {
  return {
    type: isArray ? 'array' : type,
    ...(isArray && type !== 'string' && { items: { type } }),
    ...(isPath && { format: 'path' }),
    ...(choices && { enum: choices }),
  };
}
