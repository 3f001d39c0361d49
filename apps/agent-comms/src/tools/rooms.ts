import { TroikaError } from '@troika-mcp/core/validation';
import * as z from 'zod';
import type { Receipts } from '../library/message-types.ts';
import { creation } from '../library/requests.ts';
import { messageId, name } from '../library/values.ts';
import { fitting } from '../messages/page.ts';
import { commsTool, DESTROYS, LIST_CHARS, offset, pageOf, READS, WRITES } from './tool.ts';

export const createRoom = commsTool({
  suffix: 'create_room',
  description: 'Create a room, which you then enter. Room and agent names: 1-50 of A-Z a-z 0-9 _ -',
  input: {
    roomName: name,
    description: creation.shape.description.describe('At most 200 characters'),
    inviteOnly: creation.shape.inviteOnly.describe('Hide it from all but you and invitees'),
    maxMembers: creation.shape.maxMembers,
  },
  annotations: WRITES,
  run: ({ roomName, description, ...settings }, { api, viewer, signal }) =>
    api.createRoom(roomName, description, { ...settings, agentName: viewer, signal }),
});

export const listRooms = commsTool({
  suffix: 'list_rooms',
  description: 'List rooms, with your unread counts.',
  input: { offset },
  annotations: READS,
  async run(args, { api, viewer }) {
    const result = await api.listRooms(viewer);
    const [rooms, more] = pageOf(result.rooms, args.offset);
    return { ...result, rooms, ...more };
  },
});

/** In a crowded room, as many names as fit a reply, and how many there are. */
function shortened(receipts: Receipts): object {
  const { receivedBy, pendingFor } = receipts;
  if (JSON.stringify(receipts).length <= LIST_CHARS) return receipts;
  return {
    ...receipts,
    receivedBy: fitting(receivedBy, LIST_CHARS / 2),
    pendingFor: fitting(pendingFor, LIST_CHARS / 2),
    receivedCount: receivedBy.length,
    pendingCount: pendingFor.length,
  };
}

export const getStatus = commsTool({
  suffix: 'get_status',
  description: 'Count online agents and messages, or see who has received a message.',
  input: { roomName: name.optional(), messageId: messageId.optional().describe('Show its receipts'), offset },
  annotations: READS,
  async run(args, { api, viewer }) {
    if (args.messageId !== undefined) return shortened(await api.getReceipts(args.messageId, viewer));
    const result = await api.getStatus(args.roomName, viewer);
    const [rooms, more] = pageOf(result.rooms, args.offset);
    return { ...result, rooms, ...more };
  },
});

// Optional in the schema, so that leaving it out gets the same answer as false.
const destruction = { roomName: name, confirm: z.boolean().optional().describe('Must be true') };

function confirmed({ roomName, confirm }: { roomName: string; confirm?: boolean | undefined }, what: string): string {
  if (confirm) return roomName;
  throw new TroikaError('CONFIRMATION_REQUIRED', `This deletes ${what} '${roomName}' for everyone, for good.`, {
    next: 'Pass confirm: true to go ahead.',
  });
}

export const clearRoomMessages = commsTool({
  suffix: 'clear_room_messages',
  description: "Delete a room's messages for everyone.",
  input: destruction,
  annotations: DESTROYS,
  run: (args, { api, viewer, signal }) =>
    api.clearRoomMessages(confirmed(args, 'every message in room'), viewer, signal),
});

export const deleteRoom = commsTool({
  suffix: 'delete_room',
  description: 'Delete a room and all that is in it.',
  input: destruction,
  annotations: DESTROYS,
  run: (args, { api, viewer, signal }) => api.deleteRoom(confirmed(args, 'room'), viewer, signal),
});
