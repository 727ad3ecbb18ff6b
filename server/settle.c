#include "server/settle.h"

#include "server/chore.h"

enum {
    QUIET_SECONDS = 1
};

typedef struct {
    dj_chore chore;
    dj_store *store;
    int64_t last_seen;
} settler;

static void settle_if_quiet(void *payload)
{
    settler *self = payload;
    int64_t unsettled = dj_store_unsettled(self->store);
    if (unsettled == self->last_seen)
        dj_store_settle(self->store);
    self->last_seen = unsettled;
}

dejalog_status dj_settle_start(dj_arena *arena, dj_store *store)
{
    settler *self = DJ_NEW(arena, settler, 1);
    self->store = store;
    return dj_chore_start(&self->chore, arena, QUIET_SECONDS, settle_if_quiet, self);
}
