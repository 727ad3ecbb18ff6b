#include "ingest/trusted.h"

#include "kb/store/export.h"

#include <inttypes.h>

dejalog_status dj_trusted_read_marks(dj_store *store, dj_report *report, dj_slice path,
                                     dj_slice text)
{
    dj_export_counts counts = {0};
    dj_db *db = NULL;
    DJ_TRY(dj_store_write(&db, store));
    DJ_TRY(dj_db_end(db, dj_export_read(&counts, db, text)));
    report->counts->removed += counts.erased;
    dj_report_note(
        report, "%.*s%.*s: marks: %" PRId64 " added, %" PRId64 " undone, %" PRId64 " unchanged",
        DJ_FMT(report->root), DJ_FMT(path), counts.added, counts.undone, counts.unchanged);
    return counts.erased ? dj_store_scrub(store) : DEJALOG_OK;
}
