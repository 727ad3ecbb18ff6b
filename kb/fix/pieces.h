/* Cuts posts into clauses, code and output, and leaves out whatever is not the author's words. */
#ifndef DJ_FIX_PIECES_H
#define DJ_FIX_PIECES_H

#include "kb/base/hash.h"
#include "kb/fix/cues.h"
#include "kb/log/log.h"

typedef enum {
    DJ_PIECE_CLAUSE,
    DJ_PIECE_CODE,   /* commands, source or settings */
    DJ_PIECE_OUTPUT, /* a log */
    DJ_PIECE_QUOTE
} dj_piece_kind;

/* What a piece is the first of. Each implies those before it. */
typedef enum {
    DJ_OPENS_CLAUSE,
    DJ_OPENS_SENTENCE,
    DJ_OPENS_LINE,
    DJ_OPENS_PARAGRAPH
} dj_opening;

typedef struct {
    dj_piece_kind kind;
    dj_opening opens;
    dj_slice text;     /* code is without its fence */
    dj_slice marker;   /* of a list item: "-", "2."; of a fenced block: its language */
    bool heading;      /* its line is one */
    uint32_t line;     /* where it begins in its post, from 1 */
    uint32_t original; /* of a quote: the piece that it repeats, from 1; 0 if none was found */
    int position;      /* of its post */
    dj_cues cues;
} dj_piece;

/* The pieces of a thread's posts, in order. Empty when zeroed. */
typedef struct {
    dj_piece *items;
    size_t count, capacity;
    dj_map said; /* from the hash of a line or a sentence to the piece that first had it, from 1 */
} dj_pieces;

/* From `first` up to `end`, which is not in it. */
typedef struct {
    size_t first, end;
} dj_span;

/* Adds one post's pieces, which borrow from `body`. `log` is what was read of it, or NULL. */
dj_span dj_pieces_read(dj_pieces *pieces, dj_arena *arena, int position, dj_slice body,
                       const dj_log *log);

/* The whole sentence that the piece at `at` is in; for code, that piece alone. */
dj_span dj_pieces_sentence(const dj_pieces *pieces, size_t at);

/* Every cue that any of them has. */
dj_cues dj_pieces_cues(const dj_pieces *pieces, dj_span span);

#endif
