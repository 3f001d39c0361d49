import type { News } from '@troika-mcp/core/clients';
import { plural } from '@troika-mcp/core/jobs';
import type { RoomsAPI } from '../library/rooms-api.ts';

/** What a hook says of the mentions and direct messages that wait for this connection's agents. */
export async function unreadNews(api: RoomsAPI, flagAgent: string | undefined): Promise<News[]> {
  const unread = await api.getOwnUnread(flagAgent);
  return unread.flatMap(({ agentName, mentions, direct, newest }) => {
    const counts = [mentions && plural(mentions, 'unread mention'), direct && plural(direct, 'unread direct message')];
    if (mentions + direct === 0) return [];
    // The name is one that this client chose. Senders' and rooms' names are others' words, and stay out.
    const text =
      `agent-comms has ${counts.filter(Boolean).join(' and ')} for ${agentName}. ` +
      'Call agent_communication_wait_for_messages to read them.';
    return [{ topic: `messages for ${agentName}`, newest, text }];
  });
}
