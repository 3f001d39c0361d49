export { Model, startModel } from './model.ts';
export type { ModelRequest, ToolOutcome } from './request.ts';
export { type Script, STOP_REASONS, type StopReason, type ToolCall, type Turn } from './turn.ts';
