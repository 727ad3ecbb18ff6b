-- Where threads come from. A hash is kb/base/hash.h's, as a signed number.

CREATE TABLE sources (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    location   TEXT NOT NULL UNIQUE, -- an absolute path, or a URL without its credentials
    options    TEXT NOT NULL,        -- JSON: what it was last ingested with
    revision   TEXT NOT NULL,        -- the commit last read; '' for files on disk
    rewrites   INTEGER NOT NULL,     -- how often its history was replaced, which breaks links
    changed_at INTEGER NOT NULL      -- when it last added, changed or removed a thread
) STRICT;

CREATE TABLE source_files (
    id        INTEGER PRIMARY KEY,
    source_id INTEGER NOT NULL REFERENCES sources,
    path_hash INTEGER NOT NULL, -- of its path within the source, before redaction
    path      TEXT NOT NULL,    -- redacted, for messages
    stamp     INTEGER NOT NULL, -- changes with its content and how it is read; 0: to be read
    gone      INTEGER NOT NULL, -- 1: no longer there, and dropped when the ingest ends
    UNIQUE (source_id, path_hash)
) STRICT;
CREATE INDEX source_files_gone ON source_files (source_id) WHERE gone;

-- A file's copy of a thread. A thread stays as long as any file has one.
CREATE TABLE source_copies (
    repo_id      INTEGER NOT NULL, -- with number, the thread
    number       INTEGER NOT NULL,
    file_id      INTEGER NOT NULL REFERENCES source_files,
    stale        INTEGER NOT NULL, -- 1: not seen since its file changed
    shown        INTEGER NOT NULL, -- 1: the copy that was stored
    active_at    INTEGER NOT NULL, -- with comments, which of two copies is the newer
    comments     INTEGER NOT NULL,
    created_at   INTEGER NOT NULL, -- with the next three, whether two copies are of one thread
    title_hash   INTEGER NOT NULL,
    body_hash    INTEGER NOT NULL,
    url_hash     INTEGER NOT NULL,
    content_hash INTEGER NOT NULL, -- of all of it
    sketch       BLOB NOT NULL,    -- of its lines, if it had no number: see ingest/identity.c
    PRIMARY KEY (repo_id, number, file_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX source_copies_by_file ON source_copies (file_id, stale);
CREATE INDEX source_copies_stale ON source_copies (file_id) WHERE stale;

-- The numbers given to threads that had none. They outlive the file, so that one that comes back
-- finds what maintainers said of it.
CREATE TABLE given_numbers (
    repo_id  INTEGER NOT NULL, -- with number, the thread
    number   INTEGER NOT NULL,
    identity INTEGER NOT NULL, -- a hash of its title and opening post, as last read
    PRIMARY KEY (repo_id, number)
) STRICT, WITHOUT ROWID;
CREATE INDEX given_numbers_by_identity ON given_numbers (repo_id, identity);

-- The files that hold a team's known entry. It too stays as long as any does.
CREATE TABLE source_entries (
    file_id INTEGER NOT NULL REFERENCES source_files,
    repo_id INTEGER NOT NULL, -- with slug, the entry
    slug    TEXT NOT NULL,
    stale   INTEGER NOT NULL, -- 1: not seen since its file changed
    PRIMARY KEY (file_id, repo_id, slug)
) STRICT, WITHOUT ROWID;
