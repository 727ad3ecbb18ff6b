-- What is worked out from the durable tables, and is worked out again by a rebuild.

-- The small facts that lists and ranking ask of many threads.
CREATE TABLE summaries (
    thread_id        INTEGER PRIMARY KEY,
    extractor        INTEGER NOT NULL, -- the version that wrote this thread's derived rows
    labels           TEXT NOT NULL,    -- a JSON list of names, with the marks applied
    fix              INTEGER NOT NULL, -- its own best, marks applied: 0 none, 1 suggested, 2 confirmed
    original_repo_id INTEGER NOT NULL, -- with original_number, what it duplicates, marks applied
    original_number  INTEGER NOT NULL
) STRICT;
CREATE INDEX summaries_by_original ON summaries (original_repo_id, original_number)
    WHERE original_number != 0;

CREATE TABLE records (
    thread_id INTEGER PRIMARY KEY,
    record    BLOB NOT NULL -- what ranking compares (kb/index/record.h), and what was indexed
) STRICT;

CREATE TABLE findings (
    thread_id INTEGER PRIMARY KEY,
    fixes     TEXT NOT NULL, -- JSON from dj_fix_find()
    facts     TEXT NOT NULL, -- JSON: its reporter's machine
    errors    TEXT NOT NULL  -- JSON: its errors, most telling first
) STRICT;

-- A row a thread, of hashed terms. The rowid is threads.id * 256 plus a class of its length.
CREATE VIRTUAL TABLE thread_terms USING fts5 (
    terms, content='', detail=none, columnsize=0, tokenize=ascii
);
