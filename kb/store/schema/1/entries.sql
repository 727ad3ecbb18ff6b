-- Format 1: the known errors that teams write, from sources ingested with --trust.

CREATE TABLE entries (
    repo_id  INTEGER NOT NULL REFERENCES repos, -- which also gives its privacy
    slug     TEXT NOT NULL,                     -- from its file's name
    text     TEXT NOT NULL,                     -- the whole file, redacted
    hash     INTEGER NOT NULL,                  -- of the three above
    redactor INTEGER NOT NULL,                  -- the version that the text went through
    PRIMARY KEY (repo_id, slug)
) STRICT;
CREATE INDEX entries_by_hash ON entries (hash);
