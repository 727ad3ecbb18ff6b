/* The threads worth ranking for a report. */
#ifndef DJ_MATCH_CANDIDATES_H
#define DJ_MATCH_CANDIDATES_H

#include "kb/rank/report.h"
#include "kb/store/store.h"

typedef struct {
    int64_t thread_id;
    float score;
} dj_candidate;

typedef DJ_ARRAY(dj_candidate) dj_candidates;

/* At most `most`, the likeliest first. `repo_filter` is from dj_terms_repo_filter(). */
dj_candidates dj_candidates_find(dj_arena *arena, dj_db *db, const dj_report *report,
                                 dj_slice repo_filter, size_t most);

#endif
