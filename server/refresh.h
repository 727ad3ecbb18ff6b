/* Ingests the remembered sources again and again, while the server serves. */
#ifndef DJ_SERVER_REFRESH_H
#define DJ_SERVER_REFRESH_H

#include "kb/store/store.h"

/* Once now, and then `seconds` after each run. Clearing `arena` breaks off a run and ends it. */
dejalog_status dj_refresh_start(dj_arena *arena, dj_store *store, int64_t seconds);

#endif
