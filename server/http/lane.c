#include "server/http/lane.h"

#include <errno.h>
#include <pthread.h>

struct dj_lane {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    dj_job *first, *last;
    bool closing;
    DJ_ARRAY(pthread_t) workers;
};

/* NULL once the lane is closing and empty. */
static dj_job *next_job(dj_lane *lane)
{
    pthread_mutex_lock(&lane->lock);
    while (!lane->first && !lane->closing)
        pthread_cond_wait(&lane->changed, &lane->lock);
    dj_job *job = lane->first;
    if (job)
        lane->first = job->next;
    pthread_mutex_unlock(&lane->lock);
    return job;
}

static void *work(void *lane)
{
    for (dj_job *job = next_job(lane); job; job = next_job(lane))
        job->run(job->payload);
    return NULL;
}

static void close_lane(void *object)
{
    dj_lane *lane = object;
    pthread_mutex_lock(&lane->lock);
    lane->closing = true;
    pthread_cond_broadcast(&lane->changed);
    pthread_mutex_unlock(&lane->lock);
    DJ_EACH (worker, &lane->workers)
        pthread_join(*worker, NULL);
}

dejalog_status dj_lane_start(dj_lane **out, dj_arena *arena, size_t workers)
{
    dj_lane *lane = DJ_NEW(arena, dj_lane, 1);
    pthread_mutex_init(&lane->lock, NULL);
    pthread_cond_init(&lane->changed, NULL);
    dj_arena_on_clear(arena, close_lane, lane);
    while (lane->workers.count < workers) {
        pthread_t worker;
        errno = pthread_create(&worker, NULL, work, lane);
        if (errno)
            return dj_fail_errno("cannot start a thread");
        *DJ_PUSH(arena, &lane->workers) = worker;
    }
    *out = lane;
    return DEJALOG_OK;
}

void dj_lane_submit(dj_lane *lane, dj_job *job)
{
    job->next = NULL;
    pthread_mutex_lock(&lane->lock);
    *(lane->first ? &lane->last->next : &lane->first) = job;
    lane->last = job;
    pthread_cond_signal(&lane->changed);
    pthread_mutex_unlock(&lane->lock);
}
