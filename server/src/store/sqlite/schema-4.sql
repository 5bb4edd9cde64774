-- Dates are seconds since 1970, unless their names end in `_ms`.

-- For a match by mail: when it must be woken, by `mail_clock`. Until then no server need have it.
ALTER TABLE rooms ADD due INTEGER;
-- What lists show of an arena, as JSON.
ALTER TABLE rooms ADD summary TEXT;
-- Its mode, while it can be watched.
ALTER TABLE rooms ADD listed TEXT;
CREATE INDEX due_rooms ON rooms (due) WHERE due IS NOT NULL;
CREATE INDEX live_rooms ON rooms (opened) WHERE due IS NULL;
CREATE INDEX listed_rooms ON rooms (listed, opened) WHERE listed IS NOT NULL;

-- The milliseconds for which the world has run. It stands still during a long outage.
CREATE TABLE mail_clock (
    played INTEGER NOT NULL,
    read_ms INTEGER NOT NULL,
    outage_ended INTEGER NOT NULL
) STRICT;
INSERT INTO mail_clock VALUES (0, 0, 0);

-- Places in queues, and challenges.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    stage TEXT NOT NULL,
    mode TEXT NOT NULL,
    code TEXT UNIQUE,
    since_ms INTEGER NOT NULL,
    document TEXT NOT NULL
) STRICT;
CREATE INDEX entries_by_stage ON entries (stage, mode, since_ms);
CREATE INDEX entries_by_age ON entries (since_ms);

-- Each account's matches by mail and entries. `id` is that of the entry, until it leads to a room.
CREATE TABLE mail_seats (
    account TEXT NOT NULL,
    id INTEGER NOT NULL,
    entry INTEGER NOT NULL,
    is_over INTEGER NOT NULL,
    PRIMARY KEY (account, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX mail_seats_by_id ON mail_seats (id);

-- For the backend, which tells players by its own means.
CREATE TABLE notices (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    date INTEGER NOT NULL,
    kind TEXT NOT NULL,
    account TEXT NOT NULL,
    battle INTEGER NOT NULL,
    mode TEXT NOT NULL,
    round INTEGER NOT NULL,
    deadline INTEGER
) STRICT;
CREATE INDEX notices_by_date ON notices (date);
CREATE INDEX notices_by_account ON notices (account);

-- An arena's map, rounds, key and seats, as JSON.
ALTER TABLE results ADD details TEXT;
CREATE INDEX results_by_date ON results (finished);

CREATE TABLE result_players (
    account TEXT NOT NULL,
    finished_ms INTEGER NOT NULL,
    battle INTEGER NOT NULL,
    PRIMARY KEY (battle, account)
) STRICT, WITHOUT ROWID;
CREATE INDEX results_by_account ON result_players (account, finished_ms, battle);

-- Replays that name someone whose account is deleted, until they are deleted too.
CREATE TABLE unwanted_replays (battle INTEGER PRIMARY KEY) STRICT;

-- The accounts that the last report of each character's death has named.
CREATE TABLE mentions (
    holder TEXT NOT NULL,
    account TEXT NOT NULL,
    is_killer INTEGER NOT NULL,
    PRIMARY KEY (holder, account)
) STRICT, WITHOUT ROWID;
CREATE INDEX mentions_by_account ON mentions (account);

CREATE TABLE ratings (
    account TEXT NOT NULL,
    mode TEXT NOT NULL,
    rating REAL NOT NULL,
    uncertainty REAL NOT NULL,
    battles INTEGER NOT NULL,
    wins INTEGER NOT NULL,
    PRIMARY KEY (account, mode)
) STRICT, WITHOUT ROWID;
CREATE INDEX leaderboards ON ratings (mode, rating DESC, account);

-- `team` is null for a line that all could hear. `reported` keeps it for as long as that report.
CREATE TABLE chat (
    room INTEGER NOT NULL,
    date_us INTEGER NOT NULL,
    account TEXT NOT NULL,
    name TEXT NOT NULL,
    seat INTEGER NOT NULL,
    team INTEGER,
    text TEXT NOT NULL,
    reported INTEGER,
    PRIMARY KEY (room, date_us)
) STRICT, WITHOUT ROWID;
CREATE INDEX chat_by_account ON chat (account);
CREATE INDEX chat_by_date ON chat (date_us) WHERE reported IS NULL;
CREATE INDEX reported_chat ON chat (reported) WHERE reported IS NOT NULL;

-- Whom each player does not want to hear.
CREATE TABLE mutes (
    account TEXT NOT NULL,
    other TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (account, other)
) STRICT, WITHOUT ROWID;
CREATE INDEX mutes_by_other ON mutes (other);

CREATE TABLE reports (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    date INTEGER NOT NULL,
    reporter TEXT NOT NULL,
    accused TEXT NOT NULL,
    name TEXT NOT NULL,
    battle INTEGER NOT NULL,
    reason TEXT NOT NULL,
    UNIQUE (reporter, accused, battle)
) STRICT;
CREATE INDEX reports_by_date ON reports (date);
CREATE INDEX reports_by_accused ON reports (accused);

INSERT OR IGNORE INTO result_players
SELECT json_extract(players, player.fullkey || '[0]'), finished * 1000, battle
FROM results, json_each(CASE WHEN json_valid(players) THEN players ELSE '[]' END) AS player;
