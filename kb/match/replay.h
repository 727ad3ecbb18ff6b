/* Replays a stored tracker, so that each report meets only what existed when it was filed. */
#ifndef DJ_MATCH_REPLAY_H
#define DJ_MATCH_REPLAY_H

#include "kb/match/match.h"
#include "kb/store/repos.h"

typedef struct {
    const dj_thread *report; /* as it was filed: no comments yet */
    const cJSON *answer;
    bool is_duplicate; /* it has since been linked to a thread that was there before it */
    size_t rank;       /* where among the answer's threads that one is, from 1; 0 if it is not */
    size_t done, total;
} dj_replayed;

/* All of `replayed` dies when it returns. */
typedef void (*dj_replay_listener)(const dj_replayed *replayed, void *payload);

typedef struct {
    dj_slice repo;
    size_t last;              /* how many of its newest threads are asked about */
    const char *scratch_path; /* of a database that is made for the replay, and left behind */
    dj_replay_listener listener;
    void *payload;
} dj_replay_options;

/* Changes nothing in `store`. DEJALOG_NOT_FOUND if it has no such repository. */
dejalog_status dj_replay(dj_store *store, const dj_replay_options *options);

#endif
