/*
 * What ranking compares: a text boiled down to hashed terms, errors and stacks. A thread's record
 * is stored packed; a report's is made by the same code.
 */
#ifndef DJ_INDEX_RECORD_H
#define DJ_INDEX_RECORD_H

#include "kb/log/log.h"

typedef enum {
    DJ_TERM_WORD,
    DJ_TERM_PAIR,   /* two words in a row, numbers aside */
    DJ_TERM_LINE,   /* all the words of a line */
    DJ_TERM_DETAIL, /* a number, a version, a commit, or a file with its line */
    DJ_TERM_FRAME,  /* a function in a stack */
    DJ_TERM_CALL,   /* two in a row */
    DJ_TERM_ERROR,  /* a signature */
    DJ_TERM_KINDS
} dj_term_kind;

/* Where a term was seen. */
enum {
    DJ_IN_TITLE = 1,
    DJ_IN_ERROR = 2,
    DJ_IN_OUTPUT = 4,
    DJ_IN_PROSE = 8,
    DJ_IN_OPENING = 16 /* the title or the opening post, not only comments */
};

enum {
    DJ_MAX_TERMS = 3000,
    DJ_MAX_RECORD_ERRORS = 24,
    DJ_MAX_ERROR_WORDS = 48,
    DJ_MAX_RECORD_STACKS = 4,
    DJ_MAX_RECORD_FRAMES = 64 /* a stack */
};

typedef struct {
    uint8_t zones : 5;
    uint8_t kind : 3;
    uint8_t count;
} dj_term_use;

typedef struct {
    uint32_t term;                   /* of its signature */
    uint16_t first_word, word_count; /* in `error_words` */
    uint8_t role, generic, in_opening;
    uint8_t status; /* a hash of the status or error code that it gives, or 0 */
} dj_record_error;

typedef struct {
    uint16_t first_frame, frame_count; /* in `frames`, innermost first */
} dj_record_stack;

#define DJ_SPAN(type)                                                                              \
    struct {                                                                                       \
        const type *items;                                                                         \
        size_t count;                                                                              \
    }

typedef struct {
    uint32_t words;            /* how many it has, repeats included */
    bool closed;               /* the thread is */
    DJ_SPAN(uint32_t) terms;   /* distinct, the title's first */
    DJ_SPAN(dj_term_use) uses; /* one a term */
    DJ_SPAN(dj_record_error) errors;
    DJ_SPAN(uint32_t) error_words;
    DJ_SPAN(dj_record_stack) stacks;
    DJ_SPAN(uint32_t) frames; /* terms: of the function or, if it has no name, of its library */
} dj_record;

/* The text to boil down. Logs after the first are comments; the title is read as a log too. */
typedef struct {
    const dj_log *title;
    const dj_log *logs;
    size_t log_count;
    dj_slices labels;
} dj_record_text;

/* Where one of a record's errors came from. */
typedef struct {
    const dj_error *error;
    size_t log; /* an index into `logs`; DJ_NOWHERE for the title */
} dj_error_origin;

/* `origins` gets one for each of the record's errors. Errors whose role is noise are left out. */
void dj_record_make(dj_record *out, dj_error_origin origins[DJ_MAX_RECORD_ERRORS], dj_arena *arena,
                    const dj_record_text *text);

/*
 * Whether that error is what the text is about: it is in the opening post, and no error there
 * that says something has a more telling role.
 */
bool dj_record_error_is_topic(const dj_record *record, size_t index);

/* Whether its opening post has an error, beyond a warning, that says something of the fault. */
bool dj_record_has_message(const dj_record *record);

/* In this machine's byte order: the store rebuilds what a machine of the other kind wrote. */
dj_slice dj_record_pack(dj_arena *arena, const dj_record *record);
/* Copies the bytes into `arena`. False, with an empty record, if they are damaged. */
bool dj_record_unpack(dj_record *out, dj_arena *arena, dj_slice packed);

/* Its terms, as a sketch takes them. */
dj_slice dj_record_term_bytes(const dj_record *record);

/* Whether the full-text index holds a term so used. The rest only take part in ranking. */
static inline bool dj_term_is_indexed(dj_term_use use)
{
    if (use.kind == DJ_TERM_PAIR || use.kind == DJ_TERM_DETAIL)
        return use.zones & (DJ_IN_TITLE | DJ_IN_ERROR);
    return use.kind != DJ_TERM_LINE;
}

#endif
