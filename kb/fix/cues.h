/* What a clause is doing, told by the phrases of cues.tsv over the vocabulary of words.tsv. */
#ifndef DJ_FIX_CUES_H
#define DJ_FIX_CUES_H

#include "kb/fix/words.h"

/* cues.tsv describes each that has phrases. */
enum {
    DJ_CUE_WORKED = 1U << 0,
    DJ_CUE_WORKS = 1U << 1,
    DJ_CUE_FAILED = 1U << 2,
    DJ_CUE_BROKEN = 1U << 3,
    DJ_CUE_RELEASED = 1U << 4,
    DJ_CUE_PATCH = 1U << 5,
    DJ_CUE_PROMISE = 1U << 6,
    DJ_CUE_REMEDY = 1U << 7,
    DJ_CUE_ADVICE = 1U << 8,
    DJ_CUE_OPTION = 1U << 9,
    DJ_CUE_HOW = 1U << 10,
    DJ_CUE_SINCE = 1U << 11,
    DJ_CUE_TRIED = 1U << 12,
    DJ_CUE_CAUSE = 1U << 13,
    DJ_CUE_REASON = 1U << 14,
    DJ_CUE_ASK = 1U << 15,
    DJ_CUE_THANKS = 1U << 16,
    DJ_CUE_COST = 1U << 17,
    DJ_CUE_OTHER_ERROR = 1U << 18,
    DJ_CUE_ALTERNATIVE = 1U << 19,
    DJ_CUE_SEQUEL = 1U << 20,
    DJ_CUE_CLOSING = 1U << 21,
    DJ_CUE_AUTOMATIC = 1U << 22,
    DJ_CUE_HEDGE = 1U << 23,
    DJ_CUE_NOT = 1U << 24,
    DJ_CUE_AFFECTED = 1U << 25,
    DJ_CUE_EXPECTED = 1U << 26, /* a success that is hedged: "this should fix it" */
    DJ_CUE_QUESTION = 1U << 27,
    DJ_CUE_CONCRETE = 1U << 28, /* has code, a setting or a version */
    DJ_CUE_ACTION = 1U << 29,   /* has a verb of changing something */
    DJ_CUE_LINK = 1U << 30
};

typedef uint32_t dj_cues;

/* Only the first thousand or so bytes are read. */
dj_cues dj_cues_of(dj_slice clause);

/* words.tsv describes each. */
enum {
    DJ_VOCABULARY_COMMON = 1U << 0, /* every word of English that the tables have */
    DJ_VOCABULARY_PERSON = 1U << 1,
    DJ_VOCABULARY_ACTION = 1U << 2,
    DJ_VOCABULARY_USE = 1U << 3,
    DJ_VOCABULARY_PROGRAM = 1U << 4,
    DJ_VOCABULARY_AMBIGUOUS = 1U << 5,
    DJ_VOCABULARY_INSPECTOR = 1U << 6,
    DJ_VOCABULARY_AWAY = 1U << 7,
    DJ_VOCABULARY_RELEASE = 1U << 8,
    DJ_VOCABULARY_UPGRADE = 1U << 9
};

/* The classes that a word is in; 0 for one that the tables lack. */
unsigned dj_vocabulary_of(dj_slice word);

#endif
