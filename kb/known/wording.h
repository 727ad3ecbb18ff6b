/*
 * The patterns of known errors: a message as it is printed, with "*" for the variable part of a
 * word and "..." for a longer stretch, and "^" and "$" for the ends of a line. Only letters, digits
 * and minus signs are compared, blind to case, so wrapping, quoting and boxes do not hide a
 * message. There is no backtracking.
 */
#ifndef DJ_KNOWN_WORDING_H
#define DJ_KNOWN_WORDING_H

#include "kb/base/arena.h"

enum {
    DJ_MAX_ANCHOR = 18
};

typedef struct {
    enum {
        DJ_HOLE_NONE,
        DJ_HOLE_WORD,
        DJ_HOLE_STRETCH
    } hole;           /* what comes before the letters */
    dj_slice letters; /* in lower case; empty only after a closing hole */
} dj_wording_piece;

typedef struct {
    dj_slice source;
    DJ_ARRAY(dj_wording_piece) pieces;
    bool starts_line, ends_line;
    dj_slice anchor; /* letters and digits that every match holds, in a row */
} dj_wording;

/* DEJALOG_INVALID if it is too short to mean anything, or too long. */
dejalog_status dj_wording_parse(dj_wording *out, dj_arena *arena, dj_slice source);

/* The first match from `start` on. It spends `*steps`, and finds nothing once they are gone. */
bool dj_wording_find(dj_slice *out, const dj_wording *wording, dj_slice text, size_t start,
                     int64_t *steps);

#endif
