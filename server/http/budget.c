#include "server/http/budget.h"

#include <pthread.h>

struct dj_budget {
    pthread_mutex_t lock;
    size_t spare;
    dj_claim *first, *last;
};

dj_budget *dj_budget_new(dj_arena *arena, size_t bytes)
{
    dj_budget *budget = DJ_NEW(arena, dj_budget, 1);
    pthread_mutex_init(&budget->lock, NULL);
    budget->spare = bytes;
    return budget;
}

static bool grant(dj_budget *budget, dj_claim *claim)
{
    claim->granted = claim->bytes <= budget->spare;
    if (claim->granted)
        budget->spare -= claim->bytes;
    return claim->granted;
}

bool dj_budget_claim(dj_budget *budget, dj_claim *claim)
{
    pthread_mutex_lock(&budget->lock);
    bool granted = !budget->first && grant(budget, claim);
    if (!granted) {
        claim->pause(claim->payload);
        claim->next = NULL;
        *(budget->first ? &budget->last->next : &budget->first) = claim;
        budget->last = claim;
    }
    pthread_mutex_unlock(&budget->lock);
    return granted;
}

static void settle(dj_budget *budget, size_t returned, int64_t now_ms)
{
    pthread_mutex_lock(&budget->lock);
    budget->spare += returned;
    while (budget->first && (grant(budget, budget->first) || budget->first->give_up_at <= now_ms)) {
        dj_claim *claim = budget->first;
        budget->first = claim->next;
        claim->resume(claim->payload);
    }
    pthread_mutex_unlock(&budget->lock);
}

void dj_budget_release(dj_budget *budget, dj_claim *claim)
{
    if (claim->granted)
        settle(budget, claim->bytes, 0);
    claim->granted = false;
}

void dj_budget_expire(dj_budget *budget, int64_t now_ms)
{
    settle(budget, 0, now_ms);
}
