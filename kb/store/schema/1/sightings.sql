-- Format 1: how often each error was pasted. No log is kept, only one line of it.

CREATE TABLE sightings (
    key        INTEGER PRIMARY KEY, -- the signature's hash
    signature  TEXT NOT NULL,
    example    TEXT NOT NULL,       -- the redacted line that it was first seen as
    redactor   INTEGER NOT NULL,    -- the version that both went through
    count      INTEGER NOT NULL,    -- of pastes, since first_seen
    first_seen INTEGER NOT NULL,
    last_seen  INTEGER NOT NULL,
    answer     TEXT NOT NULL,       -- the id of its strong or likely match when last seen, or ''
    answer_fix TEXT NOT NULL        -- that match's fix: 'confirmed', 'suggested', 'none', or ''
) STRICT;

CREATE TABLE sighting_days (
    key   INTEGER NOT NULL REFERENCES sightings ON DELETE CASCADE,
    day   INTEGER NOT NULL, -- days since 1970, in UTC
    count INTEGER NOT NULL,
    PRIMARY KEY (key, day)
) STRICT, WITHOUT ROWID;
