/* A file's bytes, a piece at a time, with gzip undone. */
#ifndef DJ_INGEST_FORMATS_INPUT_H
#define DJ_INGEST_FORMATS_INPUT_H

#include "kb/base/buf.h"

typedef struct {
    dj_slice path; /* within its source */
    int fd;        /* borrowed; -1 if the content is `bytes` */
    dj_slice bytes;
} dj_document;

typedef struct dj_input dj_input;

/* Reads the first piece. `*out` lives as long as `arena`. */
dejalog_status dj_input_open(dj_input **out, dj_arena *arena, const dj_document *document);

/* The first piece, to tell a format by. Valid until the first piece has been read past. */
dj_slice dj_input_head(const dj_input *input);

/* Has dj_input_next() give UTF-8 for UTF-16. Only for text that starts in ASCII, as JSON does. */
void dj_input_undo_utf16(dj_input *input);

/* The next piece, from the first on, borrowed until the next call; empty at the end. */
dejalog_status dj_input_next(dj_slice *out, dj_input *input);

/* All of it, decoded, with LF line ends and ordinary spaces. DEJALOG_INVALID if it is binary. */
dejalog_status dj_input_text(dj_slice *out, dj_arena *arena, dj_input *input, size_t max);

#endif
