-- Ids are 64 bits, kept as signed integers. Times are seconds since 1970; `opened` is milliseconds.

CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    created INTEGER NOT NULL,
    last_played INTEGER NOT NULL
) STRICT;

-- Running battles and locations.
CREATE TABLE rooms (
    id INTEGER PRIMARY KEY,
    opened INTEGER NOT NULL,
    epoch INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    state TEXT NOT NULL
) STRICT;

-- In order, a room's rows are its running battle's replay so far.
CREATE TABLE logs (
    room INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (room, sequence)
) STRICT;

-- Characters, NPCs, corpses and containers, each with its items.
CREATE TABLE holders (
    key TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    location TEXT NOT NULL,
    document TEXT NOT NULL
) STRICT;
CREATE INDEX holders_by_location ON holders (location, kind);

-- The ledger of every item that exists. It is kept apart from where they are, so the two can be compared.
CREATE TABLE items (id INTEGER PRIMARY KEY, kind TEXT NOT NULL) STRICT;

CREATE TABLE results (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    battle INTEGER NOT NULL UNIQUE,
    finished INTEGER NOT NULL,
    place TEXT NOT NULL,
    ending TEXT NOT NULL,
    winner INTEGER,
    players TEXT NOT NULL
) STRICT;
