/* The members that a thread has alike in a match and when it is asked for by number. */
#ifndef DJ_MATCH_PRESENT_H
#define DJ_MATCH_PRESENT_H

#include "kb/match/family.h"

/* Appends a thread's remedies, with maintainers' rulings on them. `fixes` is from its findings. */
void dj_present_add_source(dj_fix_query *query, const dj_scope *scope, const dj_profile *thread,
                           dj_slice fixes);
/* The same for those relatives that have a fix, as far as there is room. */
void dj_present_add_relatives(dj_fix_query *query, const dj_scope *scope,
                              const dj_profiles *relatives);

/* Adds "duplicates", "duplicate_of" and "feedback". */
void dj_present_links(cJSON *target, const dj_scope *scope, const dj_profile *thread,
                      const dj_profiles *duplicates);

#endif
