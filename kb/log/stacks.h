/* Gathers frames into stacks, a row at a time. Private to this folder. */
#ifndef DJ_LOG_STACKS_H
#define DJ_LOG_STACKS_H

#include "kb/log/row.h"

/* One way of printing a stack. */
typedef struct dj_stack_format dj_stack_format;

/* Ready for use when zeroed. */
typedef struct {
    const dj_stack_format *format; /* of the open stack; NULL if none is open */
    dj_stack frames;               /* as printed */
    int64_t last_index;            /* of a numbered frame; -1 for one with no number */
    size_t gap;                    /* rows since the last that belonged to the stack */
    size_t since_frame;
    uint16_t indent;  /* of the last frame */
    bool skips_names; /* nobody will look at the frames: a huge log has had enough */
} dj_stack_reader;

typedef struct {
    const dj_stack_format *format;
    dj_slice function, file; /* as printed */
    int64_t index;
    size_t rows; /* that it takes up */
} dj_printed_frame;

/* Reads the frame that begins at the first of `rows`, if one does. */
bool dj_frame_read(dj_printed_frame *out, const dj_stack_reader *reader, dj_rows rows);
/* Whether `frame` goes on from the open stack, or else begins another. */
bool dj_stack_goes_on(const dj_stack_reader *reader, const dj_printed_frame *frame);
void dj_stack_add(dj_stack_reader *reader, dj_arena *arena, const dj_printed_frame *frame,
                  const dj_row *row);

/* Takes a row that stands between frames, as source code or variables do, and sets its kind. */
bool dj_stack_take_filler(dj_stack_reader *reader, dj_row *row);
/* Whether a stack is open, and its message is still to come, as in Python. */
bool dj_stack_awaits_message(const dj_stack_reader *reader);
/* Counts a row that is no part of the open stack; true if that stack is now over. */
bool dj_stack_skip(dj_stack_reader *reader);

/*
 * Ends the open stack: innermost first, and without the frames that only report the failure.
 * `*reports_failure` says whether it had any.
 */
dj_stack dj_stack_close(dj_stack_reader *reader, bool *reports_failure);

/* A function's name, demangled and without what changes from build to build. */
dj_slice dj_symbol_clean(dj_arena *arena, dj_slice symbol);

#endif
