import type { Dialect, Migration } from '@troika-mcp/store';
import { sql } from 'kysely';
import { FORMER_ID_INDEX } from './former-ids.ts';
import { createSearchIndex } from './search-index.ts';

function firstSchema(dialect: Dialect): string {
  const sqlite = dialect === 'sqlite';
  // Keys compare byte by byte on both databases, and SQLite keeps rows in the order of their key.
  const key = sqlite ? 'text not null' : 'text collate "C" not null';
  const seq = sqlite ? 'integer primary key' : 'bigint primary key';
  const byKey = sqlite ? 'without rowid' : '';
  const number = 'bigint not null';
  return `
    create table counter (seq ${number}, hidden_after ${number}, hidden_up_to ${number});
    insert into counter values (0, 0, 0);
    create table imports (source ${key} primary key);
    create table rooms (
      name ${key} primary key, kind text not null, description text, max_members bigint,
      created_at ${number}, message_count ${number}, bytes ${number}
    ) ${byKey};
    create table agents (name ${key} primary key, session text, seen_at ${number}, waiting text) ${byKey};
    create table members (
      room ${key}, agent ${key}, profile text, joined_at ${number}, left_at bigint, sent ${number},
      start_seq ${number}, read_seq ${number}, mention_seq ${number}, event_seq ${number},
      returned text not null, settled ${number},
      primary key (room, agent)
    ) ${byKey};
    create index members_by_agent on members (agent);
    create table invitations (room ${key}, agent ${key}, primary key (room, agent)) ${byKey};
    create table messages (
      seq ${seq}, room ${key}, sender ${key}, recipient text, body text not null, metadata text,
      sent_at ${number}, reply_to text, thread bigint, client_id text, former_id text
    );
    create index messages_by_room on messages (room, seq);
    create index direct_messages_by_sender on messages (sender, seq) where recipient is not null;
    create index messages_by_thread on messages (thread, seq) where thread is not null;
    create index messages_by_client_id on messages (client_id, sender, room) where client_id is not null;
    ${FORMER_ID_INDEX};
    create table mentions (room ${key}, agent ${key}, seq ${number}, primary key (room, agent, seq)) ${byKey};
    create table events (seq ${seq}, room ${key}, agent ${key}, kind text not null, at ${number});
    create index events_by_room on events (room, seq);
    create table claims (
      room ${key}, key ${key}, resource text not null, agent ${key}, note text, expires_at ${number},
      primary key (room, key)
    ) ${byKey};
    create index claims_by_expiry on claims (expires_at)`;
}

export const migrations: Migration[] = [
  async (db, dialect) => {
    for (const statement of firstSchema(dialect).split(';')) await sql.raw(statement).execute(db);
    await createSearchIndex(db, dialect);
  },
];
