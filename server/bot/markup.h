/*
 * The writer for a forge's Markdown. Other people's text that goes through it stays text: it
 * formats nothing, mentions nobody, and links to no issue, which would leave a backlink there.
 */
#ifndef DJ_BOT_MARKUP_H
#define DJ_BOT_MARKUP_H

#include "kb/base/buf.h"

/* Each of these three stays on one line. */
void dj_markup_add_text(dj_buf *out, dj_slice text);
void dj_markup_add_code(dj_buf *out, dj_slice code);
/* `label` is our own Markdown. It stands alone if `url` is not a web address. */
void dj_markup_add_link(dj_buf *out, dj_slice label, dj_slice url);

/* Each of these two is a block quote, to be begun on a new line and followed by an empty one. */
void dj_markup_add_quoted_code(dj_buf *out, dj_slice code);
/* Keeps the paragraphs, lists and code of `markdown`, as plain text; pictures and comments go. */
void dj_markup_add_quote(dj_buf *out, dj_slice markdown);

/* Whether it has a code block, or code of several words: something that a reader might run. */
bool dj_markup_has_commands(dj_slice markdown);

/* The lines that its writer says, as opposed to quoting them or showing them as code. */
dj_slices dj_markup_own_lines(dj_arena *arena, dj_slice markdown);

#endif
