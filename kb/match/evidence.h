/* Why a thread matched: the reporter's lines beside the thread's. */
#ifndef DJ_MATCH_EVIDENCE_H
#define DJ_MATCH_EVIDENCE_H

#include "kb/match/ranking.h"

typedef struct dj_evidence_finder dj_evidence_finder;

/* For all the matches of one report. It borrows its arguments. */
dj_evidence_finder *dj_evidence_finder_new(const dj_scope *scope, const dj_report *report,
                                           dj_slice title, const dj_log *log);

/* Adds "evidence" to `match`. `title` and `errors` are the witness's, from its findings. */
void dj_evidence_add(cJSON *match, dj_evidence_finder *finder, const dj_ranked *family,
                     dj_slice title, const cJSON *errors);

/* Whether the two errors have enough in common to be shown as the same. */
bool dj_pair_is_evidence(const dj_error_pair *pair);

#endif
