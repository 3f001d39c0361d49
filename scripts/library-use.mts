// check-packages.sh compiles and runs this against the packed libraries, in a project of its own.
import assert from 'node:assert';
import { RoomsAPI } from '@troika-mcp/agent-comms';
import { JobRegistry } from '@troika-mcp/core/jobs';
import { invocationOf, readDefinition } from '@troika-mcp/core/mtdf';
import { createRunner, describeExit } from '@troika-mcp/core/process';

const definition = { name: 'echo', description: 'Print words', command: 'echo' };
const [leaf] = readDefinition('echo.json', Buffer.from(JSON.stringify(definition))).leaves;
const command = invocationOf(leaf, { args: ['hello'] }, process.cwd(), () => 'unused');

const job = new JobRegistry({ app: 'example', workspace: command.cwd }).start({
  tool: leaf.name,
  detail: command.argv.join(' '),
  cwd: command.cwd,
  timeoutSeconds: 60,
  async work({ signal, write }) {
    const exit = await createRunner().run(command, { signal, onOutput: write });
    return { ok: exit.code === 0, verdict: describeExit(exit) };
  },
});
await job.whenEnded();
assert.deepEqual([job.record.verdict, job.digest().head], ['exit 0', ['hello']]);

const rooms = new RoomsAPI('data');
await rooms.createRoom('general');
assert.deepEqual(await rooms.getAllRoomNames(), ['general']);
