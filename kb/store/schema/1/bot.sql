-- Format 1: the bot's queue, and what it has said. Times are seconds since 1970; an unknown value
-- is 0 or ''. All text is redacted.

CREATE TABLE bot_deliveries (
    id          TEXT PRIMARY KEY, -- the forge's, which a redelivery repeats
    received_at INTEGER NOT NULL  -- forgotten once no forge would redeliver it
) STRICT, WITHOUT ROWID;
CREATE INDEX bot_deliveries_by_age ON bot_deliveries (received_at);

CREATE TABLE bot_jobs (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    kind     TEXT NOT NULL,    -- see kb/store/bot_queue.h, for the value too
    repo_id  INTEGER NOT NULL, -- with number, the thread that it is about
    number   INTEGER NOT NULL,
    failures INTEGER NOT NULL, -- so far
    due_at   INTEGER NOT NULL, -- not before this
    value    TEXT NOT NULL
) STRICT;
CREATE INDEX bot_jobs_by_thread ON bot_jobs (repo_id, number);
CREATE INDEX bot_jobs_by_time ON bot_jobs (due_at);

CREATE TABLE bot_cursors (
    repo_id INTEGER PRIMARY KEY,
    since   INTEGER NOT NULL -- changes before this have been queued, by the forge's clock
) STRICT;

CREATE TABLE bot_notes (
    kind    TEXT PRIMARY KEY, -- 'success', 'error', 'given_up'
    at      INTEGER NOT NULL, -- of the last one
    message TEXT NOT NULL,    -- of the last one
    count   INTEGER NOT NULL  -- of all
) STRICT, WITHOUT ROWID;

CREATE TABLE bot_replies (
    id         INTEGER PRIMARY KEY AUTOINCREMENT, -- a new one whenever the body changes
    repo_id    INTEGER NOT NULL, -- with number, the issue that is answered
    number     INTEGER NOT NULL,
    state      TEXT NOT NULL,    -- see kb/store/bot_replies.h
    report     INTEGER NOT NULL, -- a hash of the title and text that were answered
    body       TEXT NOT NULL,    -- the comment, in Markdown
    labels     TEXT NOT NULL,    -- to add with it, as a JSON list of names
    sources    TEXT NOT NULL,    -- what it quotes: a JSON list of {id, repo_id, number, line}
    created_at INTEGER NOT NULL, -- of the body
    decided_by TEXT NOT NULL,    -- who approved, discarded or dismissed it
    comment_id INTEGER NOT NULL, -- on the forge
    sent_at    INTEGER NOT NULL, -- of an attempt to post whose outcome is not known
    UNIQUE (repo_id, number)
) STRICT;

CREATE TABLE bot_posts (
    repo_id INTEGER NOT NULL, -- with number, the issue that was commented on
    number  INTEGER NOT NULL,
    at      INTEGER NOT NULL  -- kept for an hour, for the cap
) STRICT;

CREATE TABLE bot_commands (
    repo_id    INTEGER NOT NULL,
    comment_id INTEGER NOT NULL, -- the forge's, of a "/dejalog" comment that has been dealt with
    PRIMARY KEY (repo_id, comment_id)
) STRICT, WITHOUT ROWID;
