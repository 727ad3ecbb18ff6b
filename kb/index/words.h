/* Cuts a line into hashed words, alike for threads and reports. */
#ifndef DJ_INDEX_WORDS_H
#define DJ_INDEX_WORDS_H

#include "kb/base/slice.h"

typedef enum {
    DJ_TOKEN_WORD,  /* a word, with its ending taken off, or a whole identifier */
    DJ_TOKEN_PART,  /* a piece of the identifier before it: "gemm" of GetBlasGemmAlgorithms */
    DJ_TOKEN_DETAIL /* a number, a version or a commit: no part of what the line says */
} dj_token_kind;

typedef struct {
    uint32_t hash; /* odd for words and parts, even for details */
    dj_token_kind kind;
    dj_slice text;
} dj_token;

enum {
    DJ_MAX_TOKENS = 256
};

/* Fills `out` with the line's first tokens, and returns how many. */
size_t dj_tokenize(dj_token out[DJ_MAX_TOKENS], dj_slice line);

/* The hash that dj_tokenize() gives this word. */
uint32_t dj_word_hash(dj_slice word);

/* An even hash of two hashes, in order. */
uint32_t dj_hash_pair(uint32_t first, uint32_t second);

#endif
