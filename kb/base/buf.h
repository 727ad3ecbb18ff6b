/*
 * A growing buffer that is born with its maximum. A write that would pass it is dropped, as is
 * every later one, and sets `overflowed`: write freely and check once.
 */
#ifndef DJ_BASE_BUF_H
#define DJ_BASE_BUF_H

#include "kb/base/arena.h"

typedef struct {
    char *ptr; /* NUL-terminated after the first write */
    size_t len, capacity, max;
    bool overflowed;
} dj_buf;

#define DJ_KIB ((size_t)1024)
#define DJ_MIB (1024 * DJ_KIB)

/* Allocates nothing yet. Release with dj_buf_free() or dj_buf_finish(). */
dj_buf dj_buf_new(size_t max);
void dj_buf_free(dj_buf *buf);
/* Empties it and keeps its memory. */
void dj_buf_reset(dj_buf *buf);

void dj_buf_add(dj_buf *buf, dj_slice text);
void dj_buf_add_char(dj_buf *buf, char c);
void dj_buf_format(dj_buf *buf, const char *format, ...) DJ_PRINTF(2, 3);

/* Borrowed until the next write; its `ptr` is a C string. */
dj_slice dj_buf_slice(const dj_buf *buf);
/* Hands the bytes to `arena` without copying them, and leaves the buffer empty. */
dj_slice dj_buf_finish(dj_buf *buf, dj_arena *arena);

#endif
