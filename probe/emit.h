/* Writes JSON. No user name or host name gets through it in a path. */
#ifndef DJ_PROBE_EMIT_H
#define DJ_PROBE_EMIT_H

#include "kb/base/buf.h"

typedef struct {
    dj_arena *arena;
    dj_buf text;
    int depth;
    bool needs_comma;
    dj_slice home, user, host;
} dj_emitter;

/* Release `text` when done. */
dj_emitter dj_emitter_new(dj_arena *arena);

/* `key` is NULL in a list and at the top. */
void dj_emit_open(dj_emitter *out, const char *key, char bracket);
void dj_emit_close(dj_emitter *out, char bracket);

/* These two write nothing for the empty slice, which is an unknown fact. */
void dj_emit_text(dj_emitter *out, const char *key, dj_slice text);
void dj_emit_path(dj_emitter *out, const char *key, dj_slice path);

void dj_emit_string(dj_emitter *out, const char *key, const char *string);
void dj_emit_number(dj_emitter *out, const char *key, int64_t number);
void dj_emit_truth(dj_emitter *out, const char *key, bool truth);

#endif
