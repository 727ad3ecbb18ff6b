/* The words of a sentence as engineers write it: among them code, flags, versions and links. */
#ifndef DJ_FIX_WORDS_H
#define DJ_FIX_WORDS_H

#include "kb/base/arena.h"

typedef enum {
    DJ_WORD_PLAIN,
    DJ_WORD_NAME,    /* an identifier, a path or a number */
    DJ_WORD_CODE,    /* what stands between backticks */
    DJ_WORD_SETTING, /* --flag or NAME=value */
    DJ_WORD_VERSION,
    DJ_WORD_NUMBERED, /* #55: an issue or a pull request */
    DJ_WORD_CHANGE,   /* a commit's hash, or the address of a commit or a pull request */
    DJ_WORD_LINK,
    DJ_WORD_MENTION
} dj_word_kind;

typedef struct {
    dj_slice text; /* without the punctuation, emphasis or backticks around it */
    dj_word_kind kind;
    bool pause; /* a comma, colon, semicolon or dash follows */
} dj_word;

/* Takes the next word from the front of `*rest`; false when none is left. */
bool dj_word_take(dj_word *out, dj_slice *rest);

/* Whether it is something to type, or a version. */
bool dj_word_is_concrete(const dj_word *word);

/* "1.2", "v0.10.0-dev", "2.x". */
bool dj_is_version(dj_slice text);

/* A hash that ignores case, and takes '-' for '_'. Only the first 64 bytes count. */
uint64_t dj_word_key(dj_slice text);

#endif
