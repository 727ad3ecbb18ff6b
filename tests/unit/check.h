/* cmocka, with the headers that it needs first, and assertions on slices. */
#ifndef DJ_TESTS_UNIT_CHECK_H
#define DJ_TESTS_UNIT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "kb/base/arena.h"

#define assert_slice(actual, expected)                                                             \
    do {                                                                                           \
        dj_slice got = (actual);                                                                   \
        if (!dj_slice_equal(got, dj_slice_of(expected)))                                           \
            fail_msg("got \"%.*s\", not \"%s\"", DJ_FMT(got), expected);                           \
    } while (0)

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != DEJALOG_OK)                                                                  \
            fail_msg("%s", dejalog_status_message());                                              \
    } while (0)

static inline int open_arena(void **state)
{
    *state = dj_malloc(sizeof(dj_arena));
    return 0;
}

static inline int close_arena(void **state)
{
    dj_arena_clear(*state);
    free(*state);
    return 0;
}

/* A test whose `*state` is an arena of its own. */
#define arena_test(function) cmocka_unit_test_setup_teardown(function, open_arena, close_arena)

#endif
