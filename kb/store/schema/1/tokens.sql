-- Format 1: who may call the API.

CREATE TABLE tokens (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL COLLATE NOCASE, -- what the audit log calls its holder
    role       TEXT NOT NULL,                -- 'reader', 'maintainer'
    hash       BLOB NOT NULL UNIQUE,         -- SHA-256 of the secret, which is never stored
    created_at INTEGER NOT NULL,
    revoked_at INTEGER NOT NULL              -- 0 while it works
) STRICT;
CREATE UNIQUE INDEX tokens_by_name ON tokens (name) WHERE revoked_at = 0;
