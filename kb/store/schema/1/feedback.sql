-- Format 1: what readers said of an answer. Only totals are kept, never who said it.

CREATE TABLE feedback (
    repo_id  INTEGER NOT NULL, -- with number, the thread; both 0 for a known error
    number   INTEGER NOT NULL,
    known    TEXT NOT NULL,    -- 'known:SLUG', or '' for a thread
    fixed    INTEGER NOT NULL, -- how many said "this fixed it"
    not_mine INTEGER NOT NULL, -- and "not my problem"
    PRIMARY KEY (repo_id, number, known)
) STRICT, WITHOUT ROWID;
