/* The "explanation" of an answer: what was read, and how each candidate got its score. */
#ifndef DJ_MATCH_EXPLAIN_H
#define DJ_MATCH_EXPLAIN_H

#include "kb/match/ranking.h"

/* Adds "stacks". */
void dj_explain_log(cJSON *explanation, const dj_log *log);

/* Adds "report_kind", "signals" with their "weights", and "candidates" with their "values". */
void dj_explain_ranking(cJSON *explanation, const dj_scope *scope, const dj_report *report,
                        const dj_ranking *ranking);

#endif
