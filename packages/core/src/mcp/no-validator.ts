import type { jsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/types.js';

/**
 * The SDK validates JSON Schemas only for elicitation and structured results, and we use neither.
 * Giving it this lets the bundle leave out Ajv, which would be a sixth of a server's start.
 */
export const noValidator: jsonSchemaValidator = {
  getValidator: () => () => ({ valid: false, data: undefined, errorMessage: 'JSON Schemas are not validated here.' }),
};
