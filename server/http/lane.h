/* Workers for what must not hold up an HTTP thread. Jobs start in the order that they came. */
#ifndef DJ_SERVER_HTTP_LANE_H
#define DJ_SERVER_HTTP_LANE_H

#include "kb/base/arena.h"

/* Kept by whoever submits it, until `run` has been called. */
typedef struct dj_job {
    struct dj_job *next;
    void (*run)(void *payload);
    void *payload;
} dj_job;

typedef struct dj_lane dj_lane;

/* Clearing `arena` finishes the jobs that wait, and ends the workers. */
dejalog_status dj_lane_start(dj_lane **out, dj_arena *arena, size_t workers);
void dj_lane_submit(dj_lane *lane, dj_job *job);

#endif
