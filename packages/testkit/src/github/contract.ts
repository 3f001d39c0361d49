import { Ajv, type ValidateFunction } from 'ajv';
import contract from './contract.generated.json' with { type: 'json' };
import type { OperationName } from './operations/index.ts';

/** One endpoint of GitHub's OpenAPI description. */
export interface Route {
  method: string;
  path: string;
  /** Path and query parameters. */
  parameters: object;
  body?: object;
  /** By status, the usual one first. Null where the description gives no body. */
  replies: Record<string, object | null>;
}

const routes: Record<string, Route> = contract.routes;
/** Parameters that may hold a slash. */
const SPANNING = new Set(['ref', 'branch', 'path', 'basehead']);

const patterns = Object.entries(routes)
  .map(([name, route]) => {
    const source = route.path.replace(/\{(\w+)\}/g, (_, key) => `(?<${key}>${SPANNING.has(key) ? '.+' : '[^/]+'})`);
    return { name: name as OperationName, route, pattern: new RegExp(`^${source}$`) };
  })
  // `/commits/{ref}/status` must be tried before `/commits/{ref}`.
  .sort((a, b) => b.route.path.split('/').length - a.route.path.split('/').length);

export interface Match {
  name: OperationName;
  route: Route;
  parameters: Record<string, string>;
}

export function findRoute(method: string, path: string): Match | undefined {
  for (const { name, route, pattern } of patterns) {
    const match = route.method === method && pattern.exec(path);
    if (!match) continue;
    const decoded = Object.entries(match.groups ?? {}).map(([key, value]) => [key, decodeURIComponent(value)]);
    return { name, route, parameters: Object.fromEntries(decoded) };
  }
  return undefined;
}

function checker(coerceTypes: boolean): (schema: object, value: unknown) => string | undefined {
  const ajv = new Ajv({
    strict: false,
    validateSchema: false,
    inlineRefs: false,
    code: { optimize: false },
    coerceTypes,
  });
  ajv.addSchema({ $defs: contract.schemas }, 'github');
  return (schema, value) => {
    const validate: ValidateFunction = ajv.compile(schema);
    if (validate(value)) return undefined;
    const [error] = validate.errors ?? [];
    return `${error?.instancePath} ${error?.message} ${JSON.stringify(error?.params)}`.trim();
  };
}

/** How a JSON value departs from its schema, if it does. */
export const bodyFault = checker(false);
/** The same for parameters, whose text it turns into numbers and booleans in place. */
export const parameterFault = checker(true);
