CREATE SCHEMA agent_comms;
CREATE EXTENSION IF NOT EXISTS pg_trgm WITH SCHEMA agent_comms;
CREATE TABLE agent_comms.agents (
    name text NOT NULL COLLATE pg_catalog."C",
    session text,
    seen_at bigint NOT NULL,
    waiting text
);
CREATE TABLE agent_comms.claims (
    room text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    resource text NOT NULL,
    agent text NOT NULL COLLATE pg_catalog."C",
    note text,
    expires_at bigint NOT NULL
);
CREATE TABLE agent_comms.counter (
    seq bigint NOT NULL,
    hidden_after bigint NOT NULL,
    hidden_up_to bigint NOT NULL
);
CREATE TABLE agent_comms.events (
    seq bigint NOT NULL,
    room text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE agent_comms.imports (
    source text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE agent_comms.invitations (
    room text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE agent_comms.members (
    room text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    profile text,
    joined_at bigint NOT NULL,
    left_at bigint,
    sent bigint NOT NULL,
    start_seq bigint NOT NULL,
    read_seq bigint NOT NULL,
    mention_seq bigint NOT NULL,
    event_seq bigint NOT NULL,
    returned text NOT NULL,
    settled bigint NOT NULL
);
CREATE TABLE agent_comms.mentions (
    room text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL
);
CREATE TABLE agent_comms.messages (
    seq bigint NOT NULL,
    room text NOT NULL COLLATE pg_catalog."C",
    sender text NOT NULL COLLATE pg_catalog."C",
    recipient text,
    body text NOT NULL,
    metadata text,
    sent_at bigint NOT NULL,
    reply_to text,
    thread bigint,
    client_id text,
    former_id text
);
CREATE TABLE agent_comms.migrations (
    version integer NOT NULL
);
CREATE TABLE agent_comms.rooms (
    name text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    description text,
    max_members bigint,
    created_at bigint NOT NULL,
    message_count bigint NOT NULL,
    bytes bigint NOT NULL
);
INSERT INTO agent_comms.agents VALUES ('a', NULL, 1799037421687, NULL);
INSERT INTO agent_comms.agents VALUES ('b', NULL, 1799037421687, NULL);
INSERT INTO agent_comms.agents VALUES ('gone', NULL, 1799037421687, NULL);
INSERT INTO agent_comms.claims VALUES ('r', 'src/', 'Src', 'a', 'refactoring', 32472144000000);
INSERT INTO agent_comms.counter VALUES (14, 0, 0);
INSERT INTO agent_comms.events VALUES (2, 'p', 'a', 'enter', 1799037421491);
INSERT INTO agent_comms.events VALUES (3, 'r', 'a', 'enter', 1799037421524);
INSERT INTO agent_comms.events VALUES (4, 'r', 'b', 'enter', 1799037421547);
INSERT INTO agent_comms.events VALUES (13, 'r', 'gone', 'enter', 1799037421672);
INSERT INTO agent_comms.events VALUES (14, 'r', 'gone', 'leave', 1799037421677);
INSERT INTO agent_comms.imports VALUES ('own folder');
INSERT INTO agent_comms.invitations VALUES ('p', 'a');
INSERT INTO agent_comms.invitations VALUES ('p', 'guest');
INSERT INTO agent_comms.members VALUES ('@a', 'a', NULL, 1799037421491, NULL, 0, 0, 0, 0, 0, '[]', 0);
INSERT INTO agent_comms.members VALUES ('p', 'a', NULL, 1799037421491, NULL, 1, 2, 5, 2, 2, '[]', 1);
INSERT INTO agent_comms.members VALUES ('@b', 'b', NULL, 1799037421547, NULL, 0, 0, 7, 0, 0, '[]', 1);
INSERT INTO agent_comms.members VALUES ('r', 'b', NULL, 1799037421547, NULL, 0, 4, 8, 10, 4, '[8]', 2);
INSERT INTO agent_comms.members VALUES ('r', 'a', '{"role":"lead","capabilities":["review"],"metadata":{"level":1}}', 1799037421524, NULL, 5, 3, 11, 3, 3, '[]', 5);
INSERT INTO agent_comms.members VALUES ('@gone', 'gone', NULL, 1799037421672, NULL, 0, 0, 0, 0, 0, '[]', 0);
INSERT INTO agent_comms.members VALUES ('r', 'gone', NULL, 1799037421672, 1799037421677, 0, 13, 13, 13, 13, '[]', 5);
INSERT INTO agent_comms.mentions VALUES ('r', 'all', 10);
INSERT INTO agent_comms.mentions VALUES ('r', 'b', 10);
INSERT INTO agent_comms.mentions VALUES ('r', 'b', 11);
INSERT INTO agent_comms.messages VALUES (1, 'old', 'a', NULL, 'from the old server', NULL, 1735689600000, NULL, NULL, NULL, '6f1c0a52-old');
INSERT INTO agent_comms.messages VALUES (5, 'p', 'a', NULL, 'secret', NULL, 1799037421551, NULL, NULL, NULL, NULL);
INSERT INTO agent_comms.messages VALUES (6, 'r', 'a', NULL, 'Grüße 会議 😀', '{"k":[1]}', 1799037421563, NULL, NULL, 'once', NULL);
INSERT INTO agent_comms.messages VALUES (7, '@b', 'a', 'b', 'read direct', NULL, 1799037421577, NULL, NULL, NULL, NULL);
INSERT INTO agent_comms.messages VALUES (8, 'r', 'a', NULL, 'given back', NULL, 1799037421606, NULL, NULL, NULL, NULL);
INSERT INTO agent_comms.messages VALUES (9, 'r', 'a', NULL, 'unread reply', NULL, 1799037421632, '6', 6, NULL, NULL);
INSERT INTO agent_comms.messages VALUES (10, 'r', 'a', NULL, 'taken early @all', NULL, 1799037421639, NULL, NULL, NULL, NULL);
INSERT INTO agent_comms.messages VALUES (11, 'r', 'a', NULL, 'unread @B', NULL, 1799037421660, NULL, NULL, NULL, NULL);
INSERT INTO agent_comms.messages VALUES (12, '@b', 'a', 'b', 'unread direct', NULL, 1799037421669, NULL, NULL, NULL, NULL);
INSERT INTO agent_comms.migrations VALUES (1);
INSERT INTO agent_comms.rooms VALUES ('old', 'open', NULL, NULL, 1799037421236, 1, 19);
INSERT INTO agent_comms.rooms VALUES ('@a', 'inbox', NULL, NULL, 1799037421491, 0, 0);
INSERT INTO agent_comms.rooms VALUES ('p', 'private', 'Private', 3, 1799037421465, 1, 6);
INSERT INTO agent_comms.rooms VALUES ('r', 'open', 'Open to all', NULL, 1799037421461, 5, 75);
INSERT INTO agent_comms.rooms VALUES ('@b', 'inbox', NULL, NULL, 1799037421547, 2, 24);
INSERT INTO agent_comms.rooms VALUES ('@gone', 'inbox', NULL, NULL, 1799037421672, 0, 0);
ALTER TABLE ONLY agent_comms.agents
    ADD CONSTRAINT agents_pkey PRIMARY KEY (name);
ALTER TABLE ONLY agent_comms.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (room, key);
ALTER TABLE ONLY agent_comms.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY agent_comms.imports
    ADD CONSTRAINT imports_pkey PRIMARY KEY (source);
ALTER TABLE ONLY agent_comms.invitations
    ADD CONSTRAINT invitations_pkey PRIMARY KEY (room, agent);
ALTER TABLE ONLY agent_comms.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (room, agent);
ALTER TABLE ONLY agent_comms.mentions
    ADD CONSTRAINT mentions_pkey PRIMARY KEY (room, agent, seq);
ALTER TABLE ONLY agent_comms.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY agent_comms.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY agent_comms.rooms
    ADD CONSTRAINT rooms_pkey PRIMARY KEY (name);
CREATE INDEX claims_by_expiry ON agent_comms.claims USING btree (expires_at);
CREATE INDEX direct_messages_by_sender ON agent_comms.messages USING btree (sender, seq) WHERE (recipient IS NOT NULL);
CREATE INDEX events_by_room ON agent_comms.events USING btree (room, seq);
CREATE INDEX members_by_agent ON agent_comms.members USING btree (agent);
CREATE INDEX message_text ON agent_comms.messages USING gin (body agent_comms.gin_trgm_ops);
CREATE INDEX messages_by_client_id ON agent_comms.messages USING btree (client_id, sender, room) WHERE (client_id IS NOT NULL);
CREATE INDEX messages_by_former_id ON agent_comms.messages USING btree (((seq / 4096)), former_id) WHERE (former_id IS NOT NULL);
CREATE INDEX messages_by_room ON agent_comms.messages USING btree (room, seq);
CREATE INDEX messages_by_thread ON agent_comms.messages USING btree (thread, seq) WHERE (thread IS NOT NULL);
