/* Globs as .gitignore has them: `*`, `?`, `[a-z]` and `**`; one with no slash matches anywhere. */
#ifndef DJ_INGEST_GLOBS_H
#define DJ_INGEST_GLOBS_H

#include "kb/base/pattern.h"

typedef DJ_ARRAY(dj_pattern *) dj_globs;

dejalog_status dj_globs_compile(dj_globs *out, dj_arena *arena, const dj_slices *texts);

/* Whether any matches the path, or a folder that it is in. */
bool dj_globs_match(const dj_globs *globs, dj_slice path);

#endif
