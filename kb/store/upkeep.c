/* Jobs on the file as a whole: making deletions final, and backups. */
#include "kb/store/store.h"

#include "kb/base/file.h"
#include "kb/store/connection.h"
#include "kb/store/frequencies.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char MERGE_INDEX[] = "INSERT INTO thread_terms (thread_terms) VALUES ('optimize')";
static const char EMPTY_LOG[] = "PRAGMA wal_checkpoint(TRUNCATE)";
static const char COPY[] = "VACUUM INTO ?1";

dejalog_status dj_store_scrub(dj_store *store)
{
    dj_db *db = NULL;
    DJ_TRY(dj_store_write(&db, store));
    dj_frequencies_fold(db);
    dj_db_run(db, MERGE_INDEX, NULL);
    DJ_TRY(dj_db_end(db, DEJALOG_OK));

    DJ_TRY(dj_connection_borrow(&db, store, true));
    dejalog_status status = dj_connection_lock(db);
    if (status == DEJALOG_OK && dj_db_int(db, EMPTY_LOG, NULL) != 0)
        status =
            dj_fail(DEJALOG_BUSY, "%s: a long read keeps the write-ahead log from being emptied",
                    store->path);
    return dj_db_end(db, status);
}

/* The copy holds whatever is private, so it is no more readable than the database. */
static dejalog_status copy_through(dj_store *store, const char *draft, const char *path)
{
    struct stat database;
    if (stat(store->path, &database) != 0)
        return dj_fail_errno("%s", store->path);
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (database.st_mode & 0666) | 0600);
    if (fd < 0)
        return dj_fail_errno("%s", path);

    dj_db *db = NULL;
    dejalog_status status = dj_connection_borrow(&db, store, true);
    if (status == DEJALOG_OK)
        dj_db_run(db, COPY, DJ_BIND(DJ_TEXT(dj_slice_of(draft))));
    status = dj_db_end(db, status);
    if (status == DEJALOG_FULL)
        status = dj_fail(status, "%s: the disk is full", path);
    if (status == DEJALOG_OK && (fsync(fd) != 0 || rename(draft, path) != 0))
        status = dj_fail_errno("%s", path);
    close(fd);
    if (status != DEJALOG_OK)
        unlink(draft);
    return status;
}

dejalog_status dj_store_backup(dj_store *store, const char *path)
{
    if (access(path, F_OK) == 0)
        return dj_fail(DEJALOG_CONFLICT, "%s: it exists, and a backup overwrites nothing", path);
    DJ_TRY(dj_file_make_parents(path));
    dj_arena scratch = {0};
    /* With "./" before it, SQLite cannot take a name that begins "file:" for a URI. */
    const char *draft =
        dj_arena_format(&scratch, "%s%s.%d.tmp", path[0] == '/' ? "" : "./", path, (int)getpid())
            .ptr;
    dejalog_status status = copy_through(store, draft, path);
    dj_arena_clear(&scratch);
    return status;
}
