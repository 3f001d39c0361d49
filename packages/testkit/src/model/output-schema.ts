type Schema = Record<string, unknown>;

const UNSUPPORTED = [
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'minLength', 'maxLength'],
  ...['maxItems', 'uniqueItems', 'oneOf', 'not', 'propertyNames', 'patternProperties'],
];
const FORMATS = ['date-time', 'time', 'date', 'duration', 'email', 'hostname', 'uri', 'ipv4', 'ipv6', 'uuid'];

/** What structured output and strict tools reject in a JSON Schema. */
export function* schemaFaults(root: Schema, schema: Schema = root, followed: string[] = ['#']): Generator<string> {
  for (const keyword of UNSUPPORTED) if (keyword in schema) yield `'${keyword}' is not supported`;
  if (Number(schema.minItems) > 1) yield "'minItems' other than 0 or 1 is not supported";
  if (schema.format && !FORMATS.includes(String(schema.format))) yield `format '${schema.format}' is not supported`;
  if ([schema.type].flat().includes('object') && schema.additionalProperties !== false) {
    yield "for 'object' type, 'additionalProperties' must be explicitly set to false";
  }
  if (typeof schema.$ref === 'string') {
    const path = schema.$ref.split('/').slice(1);
    const target = path.reduce<Schema | undefined>((parent, key) => parent?.[key] as Schema | undefined, root);
    if (followed.includes(schema.$ref)) yield 'recursive schemas are not supported';
    else if (!target || !schema.$ref.startsWith('#')) yield `'${schema.$ref}' is not defined in the schema`;
    else yield* schemaFaults(root, target, [...followed, schema.$ref]);
  }
  const children = [Object.values(schema.properties ?? {}), schema.items, schema.anyOf, schema.allOf].flat();
  for (const child of children) if (child) yield* schemaFaults(root, child as Schema, followed);
}
