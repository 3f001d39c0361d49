import * as z from 'zod';
import { filledText, list, messageId, metadata, name, profile, text } from './values.ts';

// The limits of every call, shared by the library and the tools.

export const LONGEST_MESSAGE = 10_000;

const flag = z.boolean().optional();
const maxChars = z.int().positive().optional();
const signal = z.instanceof(AbortSignal).optional();
const resources = list(z.array(filledText(500)).min(1), 100);

export const anyRoom = z.strictObject({ agentName: name.optional(), roomName: name.optional() });
export const room = anyRoom.extend({ roomName: name });
export const member = room.extend({ agentName: name });

export const clearing = room.extend({ signal });
export const departure = member.extend({ signal });
export const creation = room.extend({
  description: text(200).optional(),
  inviteOnly: flag,
  maxMembers: z.int().min(1).optional(),
  signal,
});
export const entry = member.extend({ profile: profile.optional(), signal });
export const invitation = member.extend({ invitees: list(z.array(name).min(1), 100), signal });
export const cleanup = room.extend({ thresholdHours: z.number().min(0).default(24) });

export const send = anyRoom.extend({
  agentName: name,
  message: filledText(LONGEST_MESSAGE),
  to: name.optional(),
  replyTo: messageId.optional(),
  clientMessageId: filledText(200).optional(),
  metadata: metadata.optional(),
  signal,
});

const page = anyRoom.extend({ limit: z.int().min(1).max(1000).default(20), before: messageId.optional(), maxChars });
export const history = page.extend({
  offset: z.int().min(0).optional(),
  after: messageId.optional(),
  mentionsOnly: flag,
  thread: messageId.optional(),
});
export const search = page.extend({ query: filledText(500) });
export const follow = anyRoom.extend({ last: z.int().min(0).max(1000).default(0), signal });
export const receipts = z.strictObject({ agentName: name.optional(), messageId });

export const wait = anyRoom.extend({
  agentName: name,
  timeout: z.number().min(0).max(300).default(30),
  mentionsOnly: flag,
  includeEvents: flag,
  maxChars,
  maxWaitMs: z.number().positive().or(z.literal(Infinity)).default(Infinity),
  signal,
});

export const claim = member.extend({
  resources,
  ttl: z.int().min(1).max(86_400).default(900),
  note: text(200).optional(),
  signal,
});
export const release = member.extend({ resources: resources.optional(), signal });

export type AnyRoom = z.output<typeof anyRoom>;
export type Room = z.output<typeof room>;
export type Member = z.output<typeof member>;
export type Creation = z.output<typeof creation>;
export type Entry = z.output<typeof entry>;
export type Invitation = z.output<typeof invitation>;
export type Cleanup = z.output<typeof cleanup>;
export type Send = z.output<typeof send>;
export type Page = z.output<typeof page>;
export type History = z.output<typeof history>;
export type Search = z.output<typeof search>;
export type Follow = z.output<typeof follow>;
export type Receipts = z.output<typeof receipts>;
export type Wait = z.output<typeof wait>;
export type Claim = z.output<typeof claim>;
export type Release = z.output<typeof release>;
