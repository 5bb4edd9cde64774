-- Bans and mutes. They outlive a deleted account. A null `until` is for ever.
CREATE TABLE sanctions (
    account TEXT NOT NULL,
    kind TEXT NOT NULL,
    until INTEGER,
    reason TEXT NOT NULL,
    PRIMARY KEY (account, kind)
) STRICT;

-- Grants and bindings of items. Each waits here until its character is in no location.
CREATE TABLE parcels (
    number INTEGER PRIMARY KEY,
    account TEXT NOT NULL,
    key TEXT NOT NULL,
    pending INTEGER NOT NULL,
    document TEXT NOT NULL,
    UNIQUE (account, key)
) STRICT;
CREATE INDEX pending_parcels ON parcels (account) WHERE pending;
