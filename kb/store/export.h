/*
 * The marks as files for git, and back. A file is JSON Lines: a heading, then a mark a line, oldest
 * first, so a later export only adds lines and changes those that were undone.
 */
#ifndef DJ_STORE_EXPORT_H
#define DJ_STORE_EXPORT_H

#include "kb/store/store.h"

/* The heading's first member, whose value is the version of the format. */
#define DJ_EXPORT_KEY "dejalog_marks"

enum {
    DJ_EXPORT_VERSION = 1
};

typedef struct {
    dj_slice path; /* "OWNER/NAME.marks.jsonl", or "noise.marks.jsonl" */
    dj_slice text;
    size_t marks;
    bool is_private; /* it names a private repository */
} dj_export_file;

typedef DJ_ARRAY(dj_export_file) dj_export_files;

/* Every mark, undone ones too. A mark that names a private repository is in a private file. */
dj_export_files dj_export_make(dj_arena *arena, dj_db *db);

/* Whether `text` begins as such a file does. */
bool dj_export_recognise(dj_slice text);

/* Marks; each call adds to them. */
typedef struct {
    int64_t added, undone, unchanged;
    int64_t erased; /* threads; if any, call dj_store_scrub() after the commit */
} dj_export_counts;

/*
 * Adds the marks that the base lacks and undoes those that the file says are undone, in the
 * caller's write transaction. Reading twice changes nothing, and an older file brings back nothing.
 * For DEJALOG_INVALID, which gives the line, nothing has been written.
 */
dejalog_status dj_export_read(dj_export_counts *counts, dj_db *db, dj_slice text);

#endif
