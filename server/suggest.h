/* Labels for a report, from the threads nearest to it. */
#ifndef DJ_SERVER_SUGGEST_H
#define DJ_SERVER_SUGGEST_H

#include "kb/base/json.h"

/* How many matches to ask dj_match() for. */
enum {
    DJ_SUGGEST_NEIGHBOURS = 10
};

/*
 * From an answer of dj_match(): a list in `arena` of {"name", "score", "issues"}, best first, with
 * `score` from 0 to 1. Never a label that says where a thread stands, such as "stale".
 */
cJSON *dj_suggest_labels(dj_arena *arena, const cJSON *answer);

#endif
