/* Runs dejalog-probe as a child, so that no driver is ever loaded into this process. */
#ifndef DJ_CLI_PROBE_CHILD_H
#define DJ_CLI_PROBE_CHILD_H

#include "kb/base/json.h"

/* Beside this program, else on PATH. NULL if there is none. */
const char *dj_probe_path(dj_arena *arena);

/* What it prints, as a tree in `arena`. It is killed at a deadline. Any thread may call this. */
dejalog_status dj_probe_run(cJSON **facts, dj_arena *arena);

/* A probe's saved output, in either of its forms; "-" is standard input. */
dejalog_status dj_probe_read_file(cJSON **facts, dj_arena *arena, const char *path);

#endif
