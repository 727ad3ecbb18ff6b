/* Has the store settle whenever a spell of writing is over. */
#ifndef DJ_SERVER_SETTLE_H
#define DJ_SERVER_SETTLE_H

#include "kb/store/store.h"

/* It runs until `arena` is cleared. */
dejalog_status dj_settle_start(dj_arena *arena, dj_store *store);

#endif
