import {
  ErrorCode,
  InitializeRequestSchema,
  isJSONRPCRequest,
  ListToolsRequestSchema,
  SetLevelRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import type * as z from 'zod';

/** A JSON object from the client, with nothing checked yet. */
export interface Incoming {
  id?: unknown;
  method?: unknown;
  params?: Record<string, unknown> | null;
}

/** A request's id, or a progress token. */
export type Token = string | number;
export const isToken = (value: unknown): value is Token => typeof value === 'string' || typeof value === 'number';

/** A protocol error. MCP leaves out an id that cannot be read, where plain JSON-RPC would send null. */
export function refusal(id: unknown, code: ErrorCode, message: string): object {
  return { jsonrpc: '2.0', ...(isToken(id) && { id }), error: { code, message } };
}

const REQUEST_SCHEMAS = new Map<unknown, z.ZodType>([
  ['initialize', InitializeRequestSchema],
  ['tools/list', ListToolsRequestSchema],
  ['logging/setLevel', SetLevelRequestSchema],
]);

/** The SDK leaves a malformed request unanswered, and calls bad parameters an internal error. */
export function refusalOfMalformed(message: Incoming): object | undefined {
  const { id, method } = message;
  const isNotification = id === undefined && typeof method === 'string';
  if (isNotification || 'result' in message || 'error' in message) return undefined;
  if (!isJSONRPCRequest(message)) {
    const shape = '"jsonrpc": "2.0", a string or integer "id", a "method" and, if any, an object as "params"';
    return refusal(id, ErrorCode.InvalidRequest, `A request holds only ${shape}.`);
  }
  const issue = REQUEST_SCHEMAS.get(method)?.safeParse(message).error?.issues[0];
  return issue && refusal(id, ErrorCode.InvalidParams, `${issue.path.join('.')}: ${issue.message}`);
}

const ID = String.raw`"id"\s*:\s*(-?(?:0|[1-9]\d*)|"[\w.:-]*")`;
const LEADING_ID = new RegExp(String.raw`^\s*\{(?:\s*"\w+"\s*:\s*"[\w./]*"\s*,)*\s*${ID}`);
const TRAILING_ID = new RegExp(String.raw`,\s*${ID}\s*\}\s*$`);

/** The id of a message too large to parse. Clients write it before or after the parameters, and wait for an answer. */
export function idAtEdges(start: string, end: string): Token | undefined {
  const id = (LEADING_ID.exec(start) ?? TRAILING_ID.exec(end))?.[1];
  return id === undefined ? undefined : JSON.parse(id);
}
