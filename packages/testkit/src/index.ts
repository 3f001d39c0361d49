export { builtServer, type Files, repositoryRoot, tempFolder, writeFiles } from './folders.ts';
export { isRunning } from './processes.ts';
export { connectRealClient, type RealClient } from './real-client.ts';
export {
  type Finished,
  type Launch,
  type ListedTool,
  type Message,
  runCli,
  StdioClient,
  type ToolResult,
} from './stdio-client.ts';
