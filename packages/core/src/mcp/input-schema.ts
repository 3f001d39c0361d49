import * as z from 'zod';
import type { Tool } from './tool.ts';

/** The part of JSON Schema that every client accepts. */
export interface PropertySchema {
  type: string;
  description?: string;
  enum?: unknown[];
  default?: unknown;
  items?: PropertySchema;
  properties?: Record<string, PropertySchema>;
  required?: string[];
}

export interface InputSchema extends PropertySchema {
  type: 'object';
  properties: Record<string, PropertySchema>;
}

type FullSchema = z.core.JSONSchema.JSONSchema;

function range(low: number | undefined, high: number | undefined, unit: string): string | undefined {
  const hasLow = low !== undefined && low !== Number.MIN_SAFE_INTEGER && !(unit && low <= 1);
  const hasHigh = high !== undefined && high !== Number.MAX_SAFE_INTEGER;
  if (hasLow) return hasHigh ? `${low} to ${high}${unit}` : `at least ${low}${unit}`;
  return hasHigh ? `at most ${high}${unit}` : undefined;
}

/** Some clients hide bounds and defaults from the model, so they are said in words. */
function describe(full: FullSchema): string {
  const facts = [
    range(full.minimum, full.maximum, ''),
    range(full.minLength, full.maxLength, ' characters'),
    range(full.minItems, full.maxItems, ' items'),
    full.default !== undefined && `default ${JSON.stringify(full.default)}`,
  ].filter(Boolean);
  return [full.description, facts.length > 0 && `(${facts.join('; ')})`].filter(Boolean).join(' ');
}

function portable(full: FullSchema, where: string): PropertySchema {
  if (typeof full.type !== 'string' || full.type === 'null') {
    throw new TypeError(`${where} needs one plain type: clients reject unions, references and nullable types.`);
  }
  const schema: PropertySchema = { type: full.type };
  const description = describe(full);
  if (description) schema.description = description;
  if (full.enum) schema.enum = full.enum;
  if (full.default !== undefined) schema.default = full.default;
  if (full.type === 'array') schema.items = portable((full.items ?? {}) as FullSchema, `${where}[]`);
  if (full.properties) {
    schema.properties = Object.fromEntries(
      Object.entries(full.properties).map(([name, inner]) => [name, portable(inner as FullSchema, `${where}.${name}`)]),
    );
  }
  if (full.required?.length) schema.required = full.required;
  return schema;
}

const schemas = new WeakMap<Tool, InputSchema>();

export function inputSchemaOf(tool: Tool): InputSchema {
  let schema = schemas.get(tool);
  if (!schema) {
    schema = portable(tool.jsonSchema ?? z.toJSONSchema(tool.input, { io: 'input' }), tool.name) as InputSchema;
    schemas.set(tool, schema);
  }
  return schema;
}

export interface ToolListing extends Pick<Tool, 'name' | 'description' | 'annotations'> {
  inputSchema: InputSchema;
}

export function listingOf(tool: Tool): ToolListing {
  const { name, description, annotations } = tool;
  return { name, description, inputSchema: inputSchemaOf(tool), annotations };
}
