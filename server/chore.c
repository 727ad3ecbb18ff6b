#include "server/chore.h"

#include <errno.h>

/* False if this turn is the last. */
static bool wait_for_turn(dj_chore *chore)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += chore->seconds;
    pthread_mutex_lock(&chore->lock);
    while (!chore->woken && pthread_cond_timedwait(&chore->changed, &chore->lock, &until) == 0)
        continue;
    chore->woken = false;
    bool goes_on = !chore->stopping;
    pthread_mutex_unlock(&chore->lock);
    return goes_on;
}

static void *work(void *object)
{
    dj_chore *chore = object;
    for (bool goes_on = true; goes_on;) {
        goes_on = wait_for_turn(chore);
        chore->run(chore->payload);
    }
    return NULL;
}

void dj_chore_wake(dj_chore *chore)
{
    pthread_mutex_lock(&chore->lock);
    chore->woken = true;
    pthread_cond_signal(&chore->changed);
    pthread_mutex_unlock(&chore->lock);
}

static void stop(void *object)
{
    dj_chore *chore = object;
    chore->stopping = true;
    dj_chore_wake(chore);
    pthread_join(chore->thread, NULL);
}

dejalog_status dj_chore_start(dj_chore *chore, dj_arena *arena, int64_t seconds,
                              void (*run)(void *payload), void *payload)
{
    pthread_condattr_t monotonic;
    chore->seconds = seconds;
    chore->run = run;
    chore->payload = payload;
    pthread_mutex_init(&chore->lock, NULL);
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&chore->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    errno = pthread_create(&chore->thread, NULL, work, chore);
    if (errno)
        return dj_fail_errno("cannot start a thread");
    dj_arena_on_clear(arena, stop, chore);
    return DEJALOG_OK;
}
