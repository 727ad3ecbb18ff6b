/* Storing what only a trusted source may bring. Each call is a transaction of its own. */
#ifndef DJ_INGEST_TRUSTED_H
#define DJ_INGEST_TRUSTED_H

#include "ingest/report.h"

/* Marks stay when their file goes: they are only ever added or undone. */
dejalog_status dj_trusted_read_marks(dj_store *store, dj_report *report, dj_slice path,
                                     dj_slice text);

#endif
