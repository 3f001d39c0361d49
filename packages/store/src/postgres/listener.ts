import { type Connection, hangUp, type Server } from './server.ts';

const RECONNECT_MS = 1000;

/** LISTEN on a connection of its own, which is opened again whenever it is lost. Returns the way to stop. */
export function listen(server: Server, channel: string, ownPayload: string, wake: () => void): () => void {
  let connection: Connection | undefined;
  let retry: NodeJS.Timeout | undefined;
  let stopped = false;

  const connect = async (): Promise<void> => {
    let lost = false;
    let own: Connection | undefined;
    const onLost = (): void => {
      if (lost || stopped) return;
      lost = true;
      void hangUp(own);
      retry = setTimeout(connect, RECONNECT_MS).unref();
    };
    try {
      own = await server.connect('listener', onLost);
      connection = own;
      if (stopped) return await hangUp(own);
      own.unref();
      own.on('notification', ({ payload }) => payload === ownPayload || wake());
      await own.query(`listen "${channel}"`);
      // Whatever was written while nobody listened.
      wake();
    } catch {
      onLost();
    }
  };

  void connect();
  return () => {
    stopped = true;
    clearTimeout(retry);
    void hangUp(connection);
  };
}
