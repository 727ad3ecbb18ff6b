/*
 * PCRE2 with JIT, over bytes, from any thread. The match limit bounds backtracking from one
 * starting point but not the number of starting points: give a pattern one line of capped length,
 * and find the lines worth trying with phrases.h.
 */
#ifndef DJ_BASE_PATTERN_H
#define DJ_BASE_PATTERN_H

#include "kb/base/arena.h"

/* The program's own are `static dj_pattern name = DJ_PATTERN("...")`, compiled at first use. */
typedef struct {
    const char *source;
    void *_Atomic code;
} dj_pattern;

#define DJ_PATTERN(text)                                                                           \
    {                                                                                              \
        .source = (text)                                                                           \
    }

enum {
    DJ_PATTERN_GROUPS = 10
};

/* Pieces of the subject: group 0 is the whole match, and one that took no part is empty. */
typedef struct {
    dj_slice group[DJ_PATTERN_GROUPS];
} dj_captures;

typedef enum {
    DJ_PATTERN_MISS,
    DJ_PATTERN_HIT,
    DJ_PATTERN_GAVE_UP /* a limit was reached: the subject may or may not match */
} dj_pattern_result;

/* Compiles someone else's pattern; it lives as long as `arena`. DEJALOG_INVALID says why not. */
dejalog_status dj_pattern_compile(dj_pattern **out, dj_arena *arena, dj_slice source);

/* Looks from byte `start` on; look-behinds see what is before it. `out` may be NULL. */
dj_pattern_result dj_pattern_search(dj_captures *out, dj_pattern *pattern, dj_slice subject,
                                    size_t start);

/* The same from the beginning, where giving up counts as a miss. */
bool dj_pattern_find(dj_captures *out, dj_pattern *pattern, dj_slice subject);

#endif
