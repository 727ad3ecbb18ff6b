/* Tells what one line of a post is, with no help from a code fence, and where it breaks. */
#ifndef DJ_FIX_LINES_H
#define DJ_FIX_LINES_H

#include "kb/base/slice.h"

/* Each takes a trimmed line. */

/* Whether it is somebody's words. `among_output` asks for more proof, as programs write too. */
bool dj_line_is_prose(dj_slice line, bool among_output);

/* Whether it has a log's shape: a timestamp, a level, a frame or an exception. */
bool dj_line_is_output(dj_slice line);

/* Whether an e-mail's signature or quoted history begins here. */
bool dj_line_opens_mail_tail(dj_slice line);

/* Removes a list item's marker from the front, and gives it; empty if there is none. */
dj_slice dj_line_take_marker(dj_slice *line);

/* The length of the first sentence. */
size_t dj_sentence_length(dj_slice text);
/* The length of the first clause: up to where a verdict may turn, or something else is offered. */
size_t dj_clause_length(dj_slice text);

#endif
