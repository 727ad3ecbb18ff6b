/*
 * The memory that large uploads may hold between them. An upload claims all that it can need at
 * once, so none waits while it holds a part; those that do not fit wait their turn.
 */
#ifndef DJ_SERVER_HTTP_BUDGET_H
#define DJ_SERVER_HTTP_BUDGET_H

#include "kb/base/arena.h"

typedef struct dj_budget dj_budget;

/* Kept by the claimant. */
typedef struct dj_claim {
    struct dj_claim *next;
    size_t bytes;
    int64_t give_up_at; /* by dj_monotonic_ms() */
    bool granted;
    /* For a claim that has to wait: `pause` is called at once, and `resume` from any thread. */
    void (*pause)(void *payload);
    void (*resume)(void *payload);
    void *payload;
} dj_claim;

dj_budget *dj_budget_new(dj_arena *arena, size_t bytes);

/* True if it was granted at once. Otherwise look at `granted` after `resume`. */
bool dj_budget_claim(dj_budget *budget, dj_claim *claim);
/* Gives back what was granted, if anything was. Not for a claim that still waits. */
void dj_budget_release(dj_budget *budget, dj_claim *claim);

/* Resumes, empty-handed, the claims that have waited too long. */
void dj_budget_expire(dj_budget *budget, int64_t now_ms);

#endif
