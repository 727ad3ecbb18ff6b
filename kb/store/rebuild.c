/*
 * A rebuild puts each thread again, a few at a time, so matches stay right all through it and other
 * writers get their turns. Only derived tables that are out of step are dropped first.
 */
#include "kb/store/rebuild.h"

#include "kb/log/redact.h"
#include "kb/store/connection.h"
#include "kb/store/entries.h"
#include "kb/store/marks.h"
#include "kb/store/rows.h"
#include "kb/store/schema.h"

enum {
    THREADS_A_TURN = 200
};

static const char NEXT_THREADS[] =
    "SELECT id, repo_id, number FROM threads WHERE id > ?1"
    " AND (?2 OR redactor < ?3 OR id NOT IN (SELECT thread_id FROM summaries))"
    " ORDER BY id LIMIT ?4";
static const char MARK_REDACTED[] =
    "UPDATE threads SET redactor = ?3 WHERE id > ?1 AND id <= ?2 AND redactor < ?3";
static const char IS_IN_STEP[] =
    "SELECT n = (SELECT count(*) FROM records) AND n = (SELECT count(*) FROM findings)"
    " AND n = (SELECT count(*) FROM summaries)"
    " AND n = (SELECT total(threads) FROM frequency_snapshots)"
    "       + (SELECT total(threads) FROM frequency_changes)"
    " AND n = (SELECT count(*) FROM repos CROSS JOIN thread_terms"
    "          WHERE thread_terms MATCH 'z' || repos.id)"
    " FROM (SELECT count(*) AS n FROM threads)";

/* Moves `*after` past the threads that it took, and counts them in `*done`. */
static dejalog_status take_turn(int64_t *done, int64_t *after, dj_db *db, bool all)
{
    dj_arena scratch = {0};
    DJ_ARRAY(dj_put) puts = {0};
    int64_t from = *after;
    for (dj_query row = dj_db_query(db, NEXT_THREADS,
                                    DJ_BIND(DJ_INT(from), DJ_INT(all), DJ_INT(DJ_REDACTOR_VERSION),
                                            DJ_INT(THREADS_A_TURN)));
         dj_query_next(&row);) {
        dj_thread_key key = {dj_query_int(&row, 1), dj_query_int(&row, 2)};
        dj_thread *thread = DJ_NEW(&scratch, dj_thread, 1);
        *after = dj_query_int(&row, 0);
        if (dj_threads_get(thread, &scratch, db, key))
            *DJ_PUSH(&scratch, &puts) = (dj_put){.repo_id = key.repo_id, .thread = thread};
    }
    dejalog_status status = dj_rows_put_anew(db, puts.items, puts.count);
    dj_db_run(db, MARK_REDACTED,
              DJ_BIND(DJ_INT(from), DJ_INT(*after), DJ_INT(DJ_REDACTOR_VERSION)));
    *done += (int64_t)puts.count;
    dj_arena_clear(&scratch);
    return status;
}

static dejalog_status derive(int64_t *done, dj_store *store, bool all)
{
    dj_db *db = NULL;
    for (int64_t after = 0, before = -1; after != before;) {
        before = after;
        DJ_TRY(dj_store_write(&db, store));
        dejalog_status status = take_turn(done, &after, db, all);
        if (after == before) {
            dj_marks_refresh(db);
            dj_entries_redact_again(db);
            dj_schema_mark_current(db);
        }
        DJ_TRY(dj_db_end(db, status));
    }
    return DEJALOG_OK;
}

dejalog_status dj_rebuild_what_is_stale(dj_store *store)
{
    int64_t done = 0;
    DJ_TRY(derive(&done, store, false));
    /* A better redactor may have taken secrets out, which must leave the log and the index too. */
    dejalog_status status = done ? dj_store_scrub(store) : DEJALOG_OK;
    return status == DEJALOG_BUSY ? DEJALOG_OK : status;
}

dejalog_status dj_store_rebuild(int64_t *threads, dj_store *store)
{
    dj_db *db = NULL;
    DJ_TRY(dj_store_read(&db, store));
    bool in_step = dj_db_int(db, IS_IN_STEP, NULL) != 0;
    dj_db_end(db, DEJALOG_OK); /* derived tables that cannot even be read are not in step */
    if (!in_step) {
        DJ_TRY(dj_store_write(&db, store));
        dj_schema_reset_derived(db);
        DJ_TRY(dj_db_end(db, DEJALOG_OK));
    }
    *threads = 0;
    return derive(threads, store, true);
}
