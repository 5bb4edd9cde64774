-- The tables from `accounts` on are SQLite's, in PostgreSQL's types.
CREATE TABLE wego (version integer NOT NULL, server_key bytea);
INSERT INTO wego VALUES (0, NULL);

-- One row for each running server. It is deleted once its lease has run out.
CREATE TABLE servers (
    id bigint PRIMARY KEY,
    address text NOT NULL,
    admin text,
    lease timestamptz NOT NULL,
    draining boolean NOT NULL DEFAULT false,
    hosts_locations boolean NOT NULL
);

-- Which server has an account, a private room's code, or a mode's open queue.
CREATE TABLE claims (
    name text PRIMARY KEY,
    server bigint NOT NULL REFERENCES servers ON DELETE CASCADE
);
CREATE INDEX ON claims (server);

CREATE TABLE replays (
    number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    battle bigint NOT NULL UNIQUE,
    bytes bytea NOT NULL
);
ALTER TABLE replays ALTER bytes SET STORAGE EXTERNAL;

CREATE TABLE accounts (
    id text COLLATE "C" PRIMARY KEY,
    name text NOT NULL,
    created bigint NOT NULL,
    last_played bigint NOT NULL
);

-- A room whose server is gone has no owner, until another takes it and raises its epoch.
CREATE TABLE rooms (
    id bigint PRIMARY KEY,
    opened bigint NOT NULL DEFAULT extract(epoch FROM clock_timestamp()) * 1000,
    epoch bigint NOT NULL,
    sequence bigint NOT NULL,
    state text NOT NULL,
    owner bigint REFERENCES servers ON DELETE SET NULL,
    location boolean NOT NULL DEFAULT false,
    seated text[] NOT NULL DEFAULT '{}'
) WITH (fillfactor = 50);
CREATE INDEX ON rooms (owner);
CREATE INDEX ON rooms (id) WHERE location;
CREATE INDEX ON rooms USING gin (seated) WITH (fastupdate = off);

CREATE TABLE logs (
    room bigint NOT NULL,
    sequence bigint NOT NULL,
    bytes bytea NOT NULL,
    PRIMARY KEY (room, sequence)
);
ALTER TABLE logs ALTER bytes SET STORAGE EXTERNAL;

CREATE TABLE holders (
    key text PRIMARY KEY,
    kind text NOT NULL,
    location text NOT NULL,
    document text NOT NULL
);
CREATE INDEX ON holders (location, kind);

CREATE TABLE items (id bigint PRIMARY KEY, kind text NOT NULL);

-- A result gets its number when it is first read. Numbers drawn by the writers could become
-- visible out of order, and a cursor would then pass one by.
CREATE TABLE results (
    number bigint UNIQUE,
    battle bigint PRIMARY KEY,
    finished bigint NOT NULL,
    place text NOT NULL,
    ending text NOT NULL,
    winner bigint,
    players text NOT NULL
);

CREATE TABLE sanctions (
    account text NOT NULL,
    kind text NOT NULL,
    until bigint,
    reason text NOT NULL,
    PRIMARY KEY (account, kind)
);

CREATE TABLE parcels (
    number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account text NOT NULL,
    key text NOT NULL,
    pending boolean NOT NULL,
    document text NOT NULL,
    UNIQUE (account, key)
);

-- Where the database has lz4, it packs a room's state several times as fast as its default does.
DO $$ BEGIN
    ALTER TABLE rooms ALTER state SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;
