/* Times are seconds since 1970 in UTC; 0 means unknown. */
#ifndef DJ_BASE_DATE_H
#define DJ_BASE_DATE_H

#include "kb/base/arena.h"

enum {
    DJ_MINUTE = 60,
    DJ_HOUR = 60 * DJ_MINUTE,
    DJ_DAY = 24 * DJ_HOUR
};

int64_t dj_now(void);
/* A clock for intervals and deadlines, which never jumps. */
int64_t dj_monotonic_ms(void);

/*
 * Reads ISO 8601 and the other common spellings ("2024/03/05 14:00", "Mar 5, 2024 2:00 PM",
 * "Tue, 05 Mar 2024 14:00:00 GMT", "25.03.2024"); no zone means UTC. DEJALOG_INVALID, with the
 * reason, for anything else and for "01/02/2024", which has two meanings.
 */
dejalog_status dj_date_parse(int64_t *out, dj_slice text);

/* As "2024-03-05T14:00:00Z". */
dj_slice dj_date_format(dj_arena *arena, int64_t time);

#endif
