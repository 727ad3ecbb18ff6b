/* The version and the change that hold a fix, and whether a reporter has that version. */
#ifndef DJ_FIX_RELEASE_H
#define DJ_FIX_RELEASE_H

#include "kb/base/json.h"
#include "kb/fix/pieces.h"

/* What is not known is empty. */
typedef struct {
    dj_slice version; /* without a leading "v" */
    dj_slice package; /* whose version that is, where the passage names it */
    bool of_project;  /* it names none, and means the thread's own repository */
    dj_slice change;  /* "#55", a commit's hash, or the address of either */
} dj_release;

dj_release dj_release_find(const dj_pieces *pieces, dj_span passage);

/* The version of `package` in `facts`, if it is surely `version` or a later one; else empty. */
dj_slice dj_release_installed(const cJSON *facts, dj_slice package, dj_slice version);

#endif
