// Writes contract.generated.json from an unpacked copy of @octokit/openapi, which is too large to depend on.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Route } from './contract.ts';
import { operations } from './operations/index.ts';

// biome-ignore lint/suspicious/noExplicitAny: the description is walked as plain JSON.
type Json = any;

const KEPT = ['type', 'enum', 'maxLength', 'minItems', 'maxItems', 'maxProperties'];

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Give the folder of an unpacked @octokit/openapi.');
const read = (name: string): string => readFileSync(join(folder, name), 'utf8');
const description: Json = JSON.parse(read('generated/api.github.com.json'));
const schemas: Record<string, Json> = {};

function resolve(node: Json): Json {
  if (!node.$ref) return node;
  const [, , kind, name] = node.$ref.split('/');
  return resolve(description.components[kind][name]);
}

function mapValues(record: Json, change: (value: Json) => Json): Json {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

/** No object may have a field that GitHub does not describe. A reply may leave fields out; a request may not. */
function convert(node: Json, isReply: boolean): Json {
  if (node.$ref && isReply) {
    const name = node.$ref.split('/').at(-1);
    if (!(name in schemas)) {
      schemas[name] = true;
      schemas[name] = convert(resolve(node), true);
    }
    return { $ref: `github#/$defs/${name}` };
  }
  const source = resolve(node);
  const schema: Json = Object.fromEntries(KEPT.filter((key) => key in source).map((key) => [key, source[key]]));
  const properties = Object.assign({}, ...[source, ...(source.allOf ?? [])].map((part) => resolve(part).properties));
  if (Object.keys(properties).length > 0) {
    schema.properties = mapValues(properties, (property) => convert(property, isReply));
    schema.additionalProperties = Boolean(source.additionalProperties);
  }
  if (source.required && !isReply) schema.required = source.required;
  if (source.items) schema.items = convert(source.items, isReply);
  const choices = source.oneOf ?? source.anyOf;
  if (choices) schema.anyOf = choices.map((choice: Json) => convert(choice, isReply));
  if (!source.nullable) return schema;
  return schema.type && !schema.enum && !choices
    ? { ...schema, nullable: true }
    : { anyOf: [schema, { type: 'null' }] };
}

function routeOf(method: string, path: string, operation: Json): Route {
  const json = (holder: Json): Json => holder && resolve(holder).content?.['application/json']?.schema;
  const parameters = (operation.parameters ?? []).map(resolve).map(({ name, schema }: Json) => [name, schema]);
  const successes = Object.entries(operation.responses).filter(([status]) => status.startsWith('2'));
  return {
    method: method.toUpperCase(),
    path,
    parameters: convert({ properties: Object.fromEntries(parameters) }, false),
    body: json(operation.requestBody) && convert(json(operation.requestBody), false),
    replies: mapValues(Object.fromEntries(successes), (reply) => (json(reply) ? convert(json(reply), true) : null)),
  };
}

const routes: Record<string, Route> = {};
for (const [path, methods] of Object.entries<Json>(description.paths)) {
  for (const [method, operation] of Object.entries<Json>(methods)) {
    const name = operation.operationId.replace('/', '.').replace(/-(.)/g, (_: string, c: string) => c.toUpperCase());
    if (name in operations) routes[name] = routeOf(method, path, operation);
  }
}

/** One line an entry, so that a change to the description can be read in a diff. */
function lines(record: object): string {
  return `{\n${Object.entries(record)
    .map(([key, value]) => `"${key}":${JSON.stringify(value)}`)
    .join(',\n')}\n}`;
}

const { name, version } = JSON.parse(read('package.json'));
const credit = {
  source: `A subset of ${name} ${version}, GitHub's description of its REST API`,
  license: read('LICENSE'),
};
writeFileSync(
  new URL('contract.generated.json', import.meta.url),
  `{"credit":${lines(credit)},\n"routes":${lines(routes)},\n"schemas":${lines(schemas)}}\n`,
);
