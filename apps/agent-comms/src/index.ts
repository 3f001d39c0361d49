export * from './library/errors.ts';
export type { IRoomsAPI } from './library/interface.ts';
export type * from './library/message-types.ts';
export type * from './library/room-types.ts';
export { RoomsAPI, RoomsAPI as default, type RoomsOptions } from './library/rooms-api.ts';
