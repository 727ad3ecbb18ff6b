/* Known errors as the API shows them: the built-in ones, and the teams' that the viewer may see. */
#ifndef DJ_MATCH_KNOWN_H
#define DJ_MATCH_KNOWN_H

#include "kb/match/match.h"

/* An array in `arena` of {id, title, role, summary}, with "repo" for a team's; built-in first. */
cJSON *dj_known_list(dj_arena *arena, dj_db *db, const dj_viewer *viewer);

/*
 * The same of one, with "patterns", "example", "sources" and "causes": [{title, checks: [{kind,
 * condition}], fix}]. `id` is "SLUG" or "owner/name/SLUG", with or without "known:".
 * DEJALOG_NOT_FOUND alike if it is missing or not the viewer's.
 */
dejalog_status dj_known_describe(cJSON **out, dj_arena *arena, dj_db *db, dj_slice id,
                                 const dj_viewer *viewer);

#endif
