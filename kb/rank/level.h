/* How far a match can be trusted, by its text alone: age and state play no part. */
#ifndef DJ_RANK_LEVEL_H
#define DJ_RANK_LEVEL_H

#include "kb/rank/signals.h"

typedef enum {
    DJ_LEVEL_WEAK,
    DJ_LEVEL_LIKELY,
    DJ_LEVEL_STRONG
} dj_level;

/* `sharers`: for each of the report's errors, how many unrelated threads have one just like it. */
dj_level dj_level_of(const dj_report *report, const dj_likeness *likeness,
                     const size_t sharers[DJ_REPORT_ERRORS]);

const char *dj_level_name(dj_level level);

#endif
