-- Format 1: repositories, threads, and what maintainers said of them. Times are seconds since
-- 1970; an unknown value is 0 or ''.

CREATE TABLE meta (
    -- 'extractor': the version that laid out the derived tables. 'derived': 1 once they are full.
    -- 'redactor': the version that every row has been through.
    key   TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE repos (
    id          INTEGER PRIMARY KEY,
    name        TEXT NOT NULL COLLATE NOCASE UNIQUE, -- 'owner/name'
    host        TEXT NOT NULL,                       -- of its forge
    forge_id    INTEGER NOT NULL,                    -- the forge's id, which outlives a rename
    private     INTEGER NOT NULL,                    -- 1: only for callers with a token
    last_number INTEGER NOT NULL DEFAULT 0           -- the last one given to a file that had none
) STRICT;

CREATE TABLE repo_aliases (
    name    TEXT COLLATE NOCASE PRIMARY KEY, -- a former name
    repo_id INTEGER NOT NULL REFERENCES repos
) STRICT, WITHOUT ROWID;

CREATE TABLE threads (
    id           INTEGER PRIMARY KEY AUTOINCREMENT, -- for posts and derived rows alone
    repo_id      INTEGER NOT NULL REFERENCES repos,
    number       INTEGER NOT NULL, -- the issue's, or from 10^12 up for a file that had none
    title        TEXT NOT NULL,
    url          TEXT NOT NULL,
    state        TEXT NOT NULL,    -- 'open', 'closed'
    state_reason TEXT NOT NULL,    -- GitHub's word
    created_at   INTEGER NOT NULL,
    closed_at    INTEGER NOT NULL,
    active_at    INTEGER NOT NULL, -- the latest time in the thread
    labels       TEXT NOT NULL,    -- the source's, as a JSON list of names
    comments     INTEGER NOT NULL, -- how many
    snippet      INTEGER NOT NULL, -- 1: a bare log, whose one comment is its resolution
    hash         INTEGER NOT NULL, -- of everything stored, to tell an unchanged copy
    redactor     INTEGER NOT NULL, -- the version that this row and its posts went through
    direct       INTEGER NOT NULL DEFAULT 0, -- 1: it also came by the API or a webhook, not by file
    UNIQUE (repo_id, number)
) STRICT;

CREATE TABLE posts (
    id          INTEGER PRIMARY KEY, -- threads.id * 2^16, plus 0 for the opening post, 1 ...
    forge_id    INTEGER NOT NULL,
    author      TEXT NOT NULL,
    association TEXT NOT NULL,       -- GitHub's word
    bot         INTEGER NOT NULL,    -- 1: the author is a program
    created_at  INTEGER NOT NULL,
    updated_at  INTEGER NOT NULL,
    likes       INTEGER NOT NULL,    -- reactions for
    dislikes    INTEGER NOT NULL,    -- and against
    url         TEXT NOT NULL,
    body        TEXT NOT NULL
) STRICT;

CREATE TABLE marks (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    kind          TEXT NOT NULL,    -- see kb/store/marks.h, for the value too
    repo_id       INTEGER NOT NULL, -- with number, the thread that it is about
    number        INTEGER NOT NULL,
    other_repo_id INTEGER NOT NULL, -- with other_number, a duplicate's original
    other_number  INTEGER NOT NULL,
    value         TEXT NOT NULL,
    made_by       TEXT NOT NULL,    -- a token's name or a forge login
    made_at       INTEGER NOT NULL,
    undone_by     TEXT NOT NULL,
    undone_at     INTEGER NOT NULL  -- 0 while in force
) STRICT;
CREATE INDEX marks_by_thread ON marks (repo_id, number);
