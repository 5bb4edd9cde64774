-- Dates are seconds since 1970, unless their names end in `_ms`.

-- Running servers lock this table first, and another order could deadlock with them.
LOCK TABLE rooms;

-- For a match by mail: when it must be woken, by `mail_clock`. Until then no server need have it.
ALTER TABLE rooms ADD due bigint;
-- What lists show of an arena, as JSON.
ALTER TABLE rooms ADD summary text;
-- Its mode, while it can be watched.
ALTER TABLE rooms ADD listed text;
CREATE INDEX due_rooms ON rooms (due) WHERE due IS NOT NULL;
CREATE INDEX live_rooms ON rooms (opened) WHERE due IS NULL AND owner IS NULL;
CREATE INDEX listed_rooms ON rooms (listed, opened) WHERE listed IS NOT NULL;

-- The milliseconds for which the world has run. It stands still during a long outage.
CREATE TABLE mail_clock (
    played bigint NOT NULL,
    read_ms bigint NOT NULL,
    outage_ended bigint NOT NULL
);
INSERT INTO mail_clock VALUES (0, 0, 0);

-- Places in queues, and challenges.
CREATE TABLE entries (
    id bigint PRIMARY KEY,
    version bigint NOT NULL,
    stage text NOT NULL,
    mode text NOT NULL,
    code text UNIQUE,
    since_ms bigint NOT NULL,
    document text NOT NULL
);
CREATE INDEX entries_by_stage ON entries (stage, mode, since_ms);
CREATE INDEX entries_by_age ON entries (since_ms);

-- Each account's matches by mail and entries. `id` is that of the entry, until it leads to a room.
CREATE TABLE mail_seats (
    account text COLLATE "C" NOT NULL,
    id bigint NOT NULL,
    entry bigint NOT NULL,
    is_over bigint NOT NULL,
    PRIMARY KEY (account, id)
);
CREATE INDEX mail_seats_by_id ON mail_seats (id);

-- For the backend, which tells players by its own means.
CREATE TABLE notices (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    number bigint UNIQUE,
    date bigint NOT NULL,
    kind text NOT NULL,
    account text COLLATE "C" NOT NULL,
    battle bigint NOT NULL,
    mode text NOT NULL,
    round bigint NOT NULL,
    deadline bigint
);
CREATE INDEX notices_by_date ON notices (date);
CREATE INDEX notices_by_account ON notices (account);

-- An arena's map, rounds, key and seats, as JSON.
ALTER TABLE results ADD details text;
CREATE INDEX results_by_date ON results (finished);

CREATE TABLE result_players (
    account text COLLATE "C" NOT NULL,
    finished_ms bigint NOT NULL,
    battle bigint NOT NULL,
    PRIMARY KEY (battle, account)
);
CREATE INDEX results_by_account ON result_players (account, finished_ms, battle);

-- Replays that name someone whose account is deleted, until they are deleted too.
CREATE TABLE unwanted_replays (battle bigint PRIMARY KEY);

-- The accounts that the last report of each character's death has named.
CREATE TABLE mentions (
    holder text NOT NULL,
    account text COLLATE "C" NOT NULL,
    is_killer bigint NOT NULL,
    PRIMARY KEY (holder, account)
);
CREATE INDEX mentions_by_account ON mentions (account);

CREATE TABLE ratings (
    account text COLLATE "C" NOT NULL,
    mode text NOT NULL,
    rating double precision NOT NULL,
    uncertainty double precision NOT NULL,
    battles bigint NOT NULL,
    wins bigint NOT NULL,
    PRIMARY KEY (account, mode)
);
CREATE INDEX leaderboards ON ratings (mode, rating DESC, account);

-- `team` is null for a line that all could hear. `reported` keeps it for as long as that report.
CREATE TABLE chat (
    room bigint NOT NULL,
    date_us bigint NOT NULL,
    account text COLLATE "C" NOT NULL,
    name text NOT NULL,
    seat bigint NOT NULL,
    team bigint,
    text text NOT NULL,
    reported bigint,
    PRIMARY KEY (room, date_us)
);
CREATE INDEX chat_by_account ON chat (account);
CREATE INDEX chat_by_date ON chat (date_us) WHERE reported IS NULL;
CREATE INDEX reported_chat ON chat (reported) WHERE reported IS NOT NULL;

-- Whom each player does not want to hear.
CREATE TABLE mutes (
    account text COLLATE "C" NOT NULL,
    other text COLLATE "C" NOT NULL,
    name text NOT NULL,
    PRIMARY KEY (account, other)
);
CREATE INDEX mutes_by_other ON mutes (other);

CREATE TABLE reports (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    number bigint UNIQUE,
    date bigint NOT NULL,
    reporter text COLLATE "C" NOT NULL,
    accused text COLLATE "C" NOT NULL,
    name text NOT NULL,
    battle bigint NOT NULL,
    reason text NOT NULL,
    UNIQUE (reporter, accused, battle)
);
CREATE INDEX reports_by_date ON reports (date);
CREATE INDEX reports_by_accused ON reports (accused);

-- Like results, these get their numbers when they are first read.
CREATE INDEX unread_notices ON notices (id) WHERE number IS NULL;
CREATE INDEX unread_reports ON reports (id) WHERE number IS NULL;

-- The highest number of each table that may have been deleted since, so that none is given twice.
CREATE TABLE cursors (feed text PRIMARY KEY, last bigint NOT NULL);
INSERT INTO cursors VALUES ('results', 0), ('notices', 0), ('reports', 0);

-- Accounts whose matches by mail have changed, for the server that has them.
CREATE TABLE nudges (server bigint NOT NULL, account text NOT NULL);
CREATE INDEX ON nudges (server);

-- As SQLite's `json_each`, so that both can be given a list in the same words.
CREATE FUNCTION each_of(list text) RETURNS TABLE (value text) LANGUAGE sql IMMUTABLE ROWS 2
    AS 'SELECT json_array_elements_text(list::json)';

-- By a pattern, since a damaged row would fail as JSON.
INSERT INTO result_players
SELECT (found[1]::json #>> '{}'), finished * 1000, battle
FROM results, regexp_matches(players, '\[("(?:[^"\\[:cntrl:]]|\\["\\])*"),\d+\]', 'g') AS found
ON CONFLICT DO NOTHING;

-- The same for the results that servers of the first release write during an upgrade.
CREATE FUNCTION list_players() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO result_players
    SELECT id, NEW.finished * 1000, NEW.battle
    FROM regexp_matches(NEW.players, '\[("(?:[^"\\[:cntrl:]]|\\["\\])*"),\d+\]', 'g') AS pair
    JOIN accounts ON id = (pair[1]::json #>> '{}')
    WHERE NOT EXISTS (SELECT 1 FROM result_players WHERE battle = NEW.battle)
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;

CREATE CONSTRAINT TRIGGER list_players AFTER INSERT ON results INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.details IS NULL) EXECUTE FUNCTION list_players();
