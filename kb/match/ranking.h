/* From candidates to an order: duplicates fold into their originals, and each family is scored. */
#ifndef DJ_MATCH_RANKING_H
#define DJ_MATCH_RANKING_H

#include "kb/match/candidates.h"
#include "kb/match/family.h"
#include "kb/rank/level.h"

typedef struct {
    dj_profile original;
    dj_profiles duplicates;
    dj_profile witness;   /* the member whose own text is most like the report */
    dj_likeness likeness; /* the witness's */
    dj_signals signals;   /* of the family: the best of each over its members */
    float text_score;     /* the witness's, from its text alone */
    float score;
    double confidence;
    dj_level level;
} dj_ranked;

typedef DJ_ARRAY(dj_ranked *) dj_ranking;

/* By level, then by score. Families with a thread whose key is in `refused` are left out. */
typedef DJ_ARRAY(dj_thread_key) dj_thread_keys;
dj_ranking dj_rank(const dj_scope *scope, const dj_report *report, const dj_thread_ids *candidates,
                   const dj_thread_keys *refused);

#endif
