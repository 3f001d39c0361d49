/** Keys whose items are spread over several lines. A parameter or a step stays on one, to be read and deleted whole. */
const SPREAD_ITEMS = 'subcommand';
const OMITTED_WHEN_EMPTY = ['options', 'positional_args'];

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

function fieldsOf(value: object): [string, unknown][] {
  const isEmpty = (key: string, field: unknown): boolean =>
    OMITTED_WHEN_EMPTY.includes(key) && Array.isArray(field) && field.length === 0;
  return Object.entries(value).filter(([key, field]) => field !== undefined && !isEmpty(key, field));
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const fields = fieldsOf(value).map(([key, field]) => `${JSON.stringify(key)}: ${inline(field)}`);
  return `{ ${fields.join(', ')} }`;
}

function spread(value: object, indent: string): string {
  const inner = `${indent}  `;
  const lines = fieldsOf(value).map(([key, field]) => {
    const label = `${inner}${JSON.stringify(key)}: `;
    if (!Array.isArray(field) || !field.some(isObject)) return label + inline(field);
    const items = field.map((item) => `${inner}  ${key === SPREAD_ITEMS ? spread(item, `${inner}  `) : inline(item)}`);
    return `${label}[\n${items.join(',\n')}\n${inner}]`;
  });
  return `{\n${lines.join(',\n')}\n${indent}}`;
}

/** A definition as plain JSON, laid out for editing. */
export const layOut = (definition: object): string => `${spread(definition, '')}\n`;
