/* Each reads the message of a row, if it has one of that sort. Private to this folder. */
#ifndef DJ_LOG_FAMILIES_H
#define DJ_LOG_FAMILIES_H

#include "kb/log/message.h"

/* Forms that are errors wherever they stand, even in a sentence. */
bool dj_read_marked(dj_message *out, const dj_row *row);
/* Forms that are errors in a program's output, but not in a sentence. */
bool dj_read_unmarked(dj_message *out, const dj_row *row);
/* The general finder: no known form, but words of failure. */
bool dj_read_hint(dj_message *out, const dj_row *row);
/* What ends a Python traceback, which may have any name and no message. */
bool dj_read_raised(dj_message *out, const dj_row *row);
/* What ends the traceback of a TensorFlow graph: any words, before a row that names the node. */
bool dj_read_graph_failure(dj_message *out, dj_rows rows);
/* A place in a file and a remark on it, as linters and many compilers print. */
bool dj_read_placed(dj_message *out, const dj_row *row);
/* A status's name by itself. */
bool dj_read_status_name(dj_message *out, const dj_row *row);

#endif
