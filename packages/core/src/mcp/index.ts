export { runServer, wholeNumber } from './command-line.ts';
export { type InputSchema, inputSchemaOf, listingOf, type PropertySchema, type ToolListing } from './input-schema.ts';
export { findTool, invoke, parseArguments } from './invoke.ts';
export { type CommonFlags, serve } from './serve.ts';
export type { CommandLine, Host, ServerDefinition, Service } from './service.ts';
export { onStopSignal } from './shutdown.ts';
export { type Annotations, type Call, defineTool, jsonReply, type Reply, TOOL_NAME, type Tool } from './tool.ts';
