/*
 * The generic cell rate algorithm: all that is kept of a client is the time by which it will have
 * earned every turn back. A new client takes the place of the neighbour that owes least, so a
 * crowd cannot wipe out the debt of one that floods.
 */
#include "server/http/rate.h"

#include <pthread.h>

enum {
    SETS = 2048,
    WAYS = 8,
    MICROSECONDS = 1000000
};

typedef struct {
    uint64_t client;
    int64_t even_at;
} account;

struct dj_rate {
    pthread_mutex_t lock;
    int64_t period, cost; /* in microseconds */
    account accounts[SETS][WAYS];
};

dj_rate *dj_rate_new(dj_arena *arena, int64_t count, int64_t seconds)
{
    if (count == 0)
        return NULL;
    dj_rate *rate = DJ_NEW(arena, dj_rate, 1);
    pthread_mutex_init(&rate->lock, NULL);
    rate->cost = DJ_MAX(seconds * MICROSECONDS / count, 1);
    rate->period = rate->cost * count;
    return rate;
}

static account *account_of(dj_rate *rate, uint64_t client)
{
    account *set = rate->accounts[client % SETS];
    account *least = set;
    for (account *way = set; way < set + WAYS; way++) {
        if (way->client == client)
            return way;
        if (way->even_at < least->even_at)
            least = way;
    }
    *least = (account){.client = client};
    return least;
}

int64_t dj_rate_take(dj_rate *rate, uint64_t client, int64_t now_ms)
{
    if (!rate)
        return 0;
    int64_t now = now_ms * (MICROSECONDS / 1000);
    pthread_mutex_lock(&rate->lock);
    account *own = account_of(rate, client);
    int64_t even_at = DJ_MAX(own->even_at, now) + rate->cost;
    int64_t excess = even_at - now - rate->period;
    if (excess <= 0)
        own->even_at = even_at;
    pthread_mutex_unlock(&rate->lock);
    return excess <= 0 ? 0 : (excess + MICROSECONDS - 1) / MICROSECONDS;
}
