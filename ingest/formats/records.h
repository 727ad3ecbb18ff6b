/*
 * Cuts JSON into its outermost objects without holding the whole of it: one object, JSON Lines,
 * a list, or the pages of lists that `gh api --paginate` writes one after another.
 */
#ifndef DJ_INGEST_FORMATS_RECORDS_H
#define DJ_INGEST_FORMATS_RECORDS_H

#include "ingest/formats/input.h"
#include "kb/base/json.h"

typedef struct dj_records dj_records;

typedef struct {
    size_t line;   /* where it starts */
    bool is_alone; /* nothing but white space is before or after it */
    dj_slice text; /* borrowed until the next record */
    cJSON *json;   /* NULL if it is broken: dejalog_status_message() says how */
} dj_record;

/* Lives as long as `arena`. */
dj_records *dj_records_open(dj_arena *arena, dj_input *input);

/*
 * Parses the next into `arena`. After a broken one, it goes on at the next line that starts with
 * a brace. False at the end, or when the file fails; dj_records_status() tells which.
 */
bool dj_records_next(dj_record *out, dj_arena *arena, dj_records *records);
dejalog_status dj_records_status(const dj_records *records);

#endif
