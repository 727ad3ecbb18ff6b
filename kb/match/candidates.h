/* The threads worth ranking for a report. */
#ifndef DJ_MATCH_CANDIDATES_H
#define DJ_MATCH_CANDIDATES_H

#include "kb/rank/report.h"
#include "kb/store/profiles.h"

/* At most `most`, the likeliest first. `repo_filter` is from dj_terms_repo_filter(). */
dj_thread_ids dj_candidates_find(dj_arena *arena, dj_db *db, const dj_report *report,
                                 dj_slice repo_filter, size_t most);

#endif
