/* What a thread's own comments say it duplicates. */
#ifndef DJ_THREAD_DUPLICATE_H
#define DJ_THREAD_DUPLICATE_H

#include "kb/thread/thread.h"

typedef struct {
    dj_slice repo;  /* empty for the thread's own */
    int64_t number; /* 0: it is no duplicate */
} dj_original;

/*
 * A maintainer's plain "duplicate of #5" counts. Anybody else's, and a hedged one, counts only if
 * the thread was then closed. "Not a duplicate of" is no link, and takes back an earlier one.
 */
dj_original dj_thread_original(const dj_thread *thread);

#endif
