/* Looking at files, where every failure is just an absence. Each path returned is a C string too.
 */
#ifndef DJ_PROBE_FILES_H
#define DJ_PROBE_FILES_H

#include "probe/probe.h"

dj_slice dj_path_join(dj_probe *probe, dj_slice folder, const char *name);
/* One of the system's own paths, under the probe's root. */
dj_slice dj_path_system(dj_probe *probe, const char *path);
dj_slice dj_path_parent(dj_probe *probe, dj_slice path);
dj_slice dj_path_name(dj_slice path);
/* With every link followed; empty if it does not exist. */
dj_slice dj_path_real(dj_probe *probe, dj_slice path);
bool dj_path_exists(dj_slice path);

/* Those that match `pattern` under `folder`, by name; none if `folder` is empty. */
dj_slices dj_paths_under(dj_probe *probe, dj_slice folder, const char *pattern);
/* The same for a pattern of the system's own paths. */
dj_slices dj_paths_system(dj_probe *probe, const char *pattern);
/* The folders in a variable such as PATH. */
dj_slices dj_paths_in_variable(dj_probe *probe, const char *variable);
/* The first program of that name on PATH; empty if there is none. */
dj_slice dj_path_of_program(dj_probe *probe, const char *name);

/* Adds `path` unless it is missing or `seen` has the same file; true if it was added. */
bool dj_paths_add_new(dj_slices *seen, dj_probe *probe, dj_slice path);

/* A small file's bytes; empty if it cannot be read. */
dj_slice dj_read_small(dj_probe *probe, dj_slice path);
/* The rest of the first line that starts with `key`, trimmed. */
dj_slice dj_line_after(dj_slice text, const char *key);
/* The first dotted number in `text`. */
dj_slice dj_first_version(dj_slice text);

#endif
