-- Running servers lock this table first, and another order could deadlock with them.
LOCK TABLE rooms;

-- The part of an arena's state that each round changes. That of its last row holds.
-- This comes first, since a running server locks `logs` before `results`.
ALTER TABLE logs ADD progress bytea NOT NULL DEFAULT '';
ALTER TABLE logs ALTER progress SET STORAGE EXTERNAL;
-- A round's row then stays in one piece, with no second table and index to write.
ALTER TABLE logs SET (toast_tuple_target = 8160);

-- The replay of an arena: its rows in `logs`, and then `last_lines`. `size` counts their progress too.
CREATE TABLE logged_replays (
    number bigint PRIMARY KEY DEFAULT nextval('replays_number_seq'),
    battle bigint NOT NULL UNIQUE,
    checksum bigint NOT NULL,
    size bigint NOT NULL,
    last_lines bytea NOT NULL
);

-- What could not be read or written, as it was stored. It waits here for the host.
CREATE TABLE set_aside (
    number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    subject text NOT NULL,
    since bigint NOT NULL,
    cause text NOT NULL,
    document bytea NOT NULL,
    log bytea NOT NULL,
    progress bytea NOT NULL
);
CREATE INDEX ON set_aside (subject);

-- The public half of the key that the world belongs with, in hex.
ALTER TABLE wego ADD public_key text;

-- The results that wait for a number, in the order in which they get one.
CREATE INDEX unread_results ON results (finished, battle) WHERE number IS NULL;

-- Each team's points and the objective that ended the battle, as JSON. NULL without objectives.
ALTER TABLE results ADD scoreboard text;
