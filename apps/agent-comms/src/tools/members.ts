import { entry, invitation } from '../library/requests.ts';
import type { Claim, RoomUser } from '../library/room-types.ts';
import { name } from '../library/values.ts';
import { fitting } from '../messages/page.ts';
import { commsTool, offset, pageOf, READS, WRITES } from './tool.ts';

const CLAIM_CHARS_PER_USER = 1000;

export const enterRoom = commsTool({
  suffix: 'enter_room',
  description:
    'Join a room under a name of your own, which later calls default to. Waits start here. Entering again only updates the profile.',
  input: {
    roomName: name,
    profile: entry.shape.profile.describe('Texts of at most 50 characters; the description 200'),
  },
  annotations: WRITES,
  run: ({ roomName, profile }, { api, agent, signal }) => api.enterRoom(agent(), roomName, profile, signal),
});

export const leaveRoom = commsTool({
  suffix: 'leave_room',
  description: 'Leave a room and release your claims there.',
  input: { roomName: name },
  annotations: WRITES,
  run: ({ roomName }, { api, agent, signal }) => api.leaveRoom(agent(), roomName, signal),
});

export const invite = commsTool({
  suffix: 'invite',
  description: 'Let agents see and enter an invite-only room.',
  input: { roomName: name, invitees: invitation.shape.invitees },
  annotations: WRITES,
  run: ({ roomName, invitees }, { api, agent, signal }) => api.invite(agent(), roomName, invitees, signal),
});

function resourcesByHolder(claims: Claim[]): Map<string, string[]> {
  const held = new Map(claims.map(({ agentName }) => [agentName, [] as string[]]));
  for (const { agentName, resource } of claims) held.get(agentName)?.push(resource);
  return held;
}

function withClaims(user: RoomUser, own: string[] = []): object {
  if (own.length === 0) return user;
  const shown = fitting(own, CLAIM_CHARS_PER_USER);
  return { ...user, claims: shown, ...(shown.length < own.length && { claimCount: own.length }) };
}

export const listRoomUsers = commsTool({
  suffix: 'list_room_users',
  description: "List a room's members: who is online or waiting, and what each has claimed.",
  input: { roomName: name, offset },
  annotations: READS,
  async run(args, { api, viewer }) {
    const result = await api.getRoomUsers(args.roomName, viewer);
    const held = resourcesByHolder(await api.listClaims(args.roomName, viewer));
    const [users, more] = pageOf(
      result.users.map((user) => withClaims(user, held.get(user.name))),
      args.offset,
    );
    return { ...result, users, ...more };
  },
});
