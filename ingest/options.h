/* A source's options as they are stored. */
#ifndef DJ_INGEST_OPTIONS_H
#define DJ_INGEST_OPTIONS_H

#include "ingest/ingest.h"

/* Public is a word given once, and is not kept: a refresh never lowers privacy. */
dj_slice dj_ingest_options_print(dj_arena *arena, const dj_ingest_options *options);
dj_ingest_options dj_ingest_options_parse(dj_arena *arena, dj_slice text);

#endif
