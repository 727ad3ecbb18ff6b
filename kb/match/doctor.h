/* The checks of the known errors, with no log. */
#ifndef DJ_MATCH_DOCTOR_H
#define DJ_MATCH_DOCTOR_H

#include "kb/match/match.h"

/*
 * {"problems": [{id, title, summary, reason, fix}], "notes", "facts"} in `arena`, for the machine
 * that `probe` describes. Every team's entries take part.
 */
cJSON *dj_doctor(dj_arena *arena, dj_db *db, const cJSON *probe);

#endif
