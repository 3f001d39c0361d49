import * as core from '@troika-mcp/core/validation';
import * as store from '@troika-mcp/store';

// The shared classes are given types of their own here, so that the published declarations import nothing.

/** The base of every error that the library throws on purpose. */
export interface CommsError extends Error {
  readonly code: string;
  /** What to do about it. */
  readonly next: string | undefined;
}
export const CommsError: new (code: string, message: string, options?: { next?: string }) => CommsError =
  core.TroikaError;

export type ValidationError = CommsError;
export const ValidationError: new (message: string, next?: string) => ValidationError = core.ValidationError;

export type StorageError = CommsError;
export const StorageError: new (message: string) => StorageError = store.StorageError;

export class RoomNotFoundError extends CommsError {
  override name = 'RoomNotFoundError';
  constructor(roomName: string, next?: string) {
    super('ROOM_NOT_FOUND', `Room '${roomName}' not found.`, { next });
  }
}

export class RoomAlreadyExistsError extends CommsError {
  override name = 'RoomAlreadyExistsError';
  constructor(roomName: string, next: string = 'Enter it, or choose another name.') {
    super('ROOM_ALREADY_EXISTS', `Room '${roomName}' already exists.`, { next });
  }
}

export class AgentNotInRoomError extends CommsError {
  override name = 'AgentNotInRoomError';
  constructor(agentName: string | undefined, roomName: string | undefined, next: string = 'Enter it first.') {
    const who = agentName === undefined ? 'A caller without an agentName' : `Agent '${agentName}'`;
    super('AGENT_NOT_IN_ROOM', `${who} is not in ${roomName ? `room '${roomName}'` : 'any room'}.`, { next });
  }
}

/** Never thrown, since entering again only updates the profile. Callers may still name it. */
export class AgentAlreadyInRoomError extends CommsError {
  override name = 'AgentAlreadyInRoomError';
  constructor(agentName: string, roomName: string) {
    super('AGENT_ALREADY_IN_ROOM', `Agent '${agentName}' is already in room '${roomName}'.`);
  }
}

export class RoomFullError extends CommsError {
  override name = 'RoomFullError';
  constructor(roomName: string, maxMembers: number) {
    super('ROOM_FULL', `Room '${roomName}' is at its member limit of ${maxMembers}.`, {
      next: 'Enter once a member has left.',
    });
  }
}

export class NameTakenError extends CommsError {
  override name = 'NameTakenError';
  constructor(agentName: string) {
    super('NAME_TAKEN', `Another process has taken the name '${agentName}', so this call did nothing.`, {
      next: 'Enter your rooms under another name, and pass that as agentName from then on. Entering as the same name takes it back.',
    });
  }
}

export class ClaimConflictError extends CommsError {
  override name = 'ClaimConflictError';
  readonly holder: string;
  constructor(wanted: string, held: { resource: string; agentName: string; expiresAt: string; note?: string }) {
    const note = held.note ? ` (${JSON.stringify(held.note)})` : '';
    const overlap = `'${wanted}' overlaps '${held.resource}', which ${held.agentName} holds until ${held.expiresAt}`;
    super('CLAIM_CONFLICT', `${overlap}${note}. Nothing was claimed.`, {
      next: `Ask ${held.agentName} to release it, or work on something else.`,
    });
    this.holder = held.agentName;
  }
}
