/* Passages as they are shown. */
#ifndef DJ_FIX_QUOTE_H
#define DJ_FIX_QUOTE_H

#include "kb/base/json.h"
#include "kb/fix/pieces.h"

/*
 * Markdown of at most `limit` bytes, with all code fenced. A cut comes between clauses or between
 * commands, closes its fence, and is followed by an ellipsis.
 */
dj_slice dj_quote_text(dj_arena *arena, const dj_pieces *pieces, dj_span passage, size_t limit);

/* Adds "commands". */
void dj_quote_add_commands(cJSON *object, dj_arena *arena, const dj_pieces *pieces,
                           dj_span passage);

#endif
