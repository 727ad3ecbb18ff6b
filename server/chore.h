/* A thread that does one thing at intervals, when woken, and a last time as it stops. */
#ifndef DJ_SERVER_CHORE_H
#define DJ_SERVER_CHORE_H

#include "kb/base/arena.h"

#include <pthread.h>
#include <stdatomic.h>

/* Only `stopping` is for `run` to read. */
typedef struct {
    atomic_bool stopping;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool woken;
    int64_t seconds;
    void (*run)(void *payload);
    void *payload;
} dj_chore;

/* `chore` must be zeroed, and live as long as `arena`, whose clearing stops it. */
dejalog_status dj_chore_start(dj_chore *chore, dj_arena *arena, int64_t seconds,
                              void (*run)(void *payload), void *payload);
void dj_chore_wake(dj_chore *chore);

#endif
