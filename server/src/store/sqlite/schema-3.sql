-- What could not be read or written, as it was stored. It waits here for the host.
CREATE TABLE set_aside (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    subject TEXT NOT NULL,
    since INTEGER NOT NULL,
    cause TEXT NOT NULL,
    document BLOB NOT NULL,
    log BLOB NOT NULL,
    progress BLOB NOT NULL
) STRICT;
CREATE INDEX set_aside_by_subject ON set_aside (subject);

-- The public half of the key that the store belongs with, in one row.
CREATE TABLE server_key (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    public TEXT NOT NULL,
    is_stand_in INTEGER NOT NULL
) STRICT;

-- The part of an arena's state that each round changes. That of its last row holds.
ALTER TABLE logs ADD progress BLOB NOT NULL DEFAULT x'';

-- Each team's points and the objective that ended the battle, as JSON. NULL without objectives.
ALTER TABLE results ADD scoreboard TEXT;
