import { onStopSignal } from '@troika-mcp/core/mcp';
import { RoomsAPI } from '../library/rooms-api.ts';
import { startUi } from './server.ts';

/** This module is bundled into `dist/chunks`, and the page is built into `dist/page`. */
const BUILT_PAGE = new URL('../page/', import.meta.url);

export async function serveUi(person: string, port: number): Promise<void> {
  const stopped = new Promise<void>(onStopSignal);
  const ui = await startUi({ person, port, folder: BUILT_PAGE, openApi: () => new RoomsAPI() });
  console.log(ui.link);
  console.error(`Open this link to read and post as ${person}, and keep it to yourself. Ctrl+C stops the page.`);
  await stopped;
  await ui.close();
}
