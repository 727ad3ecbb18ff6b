/*
 * How much sharing a term says, from 0 (every thread has it) to 1 (none has). This is IDF, scaled
 * so that it means the same in any base. Five threads cannot tell that "error" is common and
 * "libdevice" is not, so every base is counted as if it also held some thousands of ordinary
 * threads.
 */
#ifndef DJ_RANK_RARITY_H
#define DJ_RANK_RARITY_H

#include "kb/index/record.h"
#include "kb/index/sketch.h"

typedef struct {
    const dj_sketch *public_terms;
    const dj_sketch *private_terms; /* NULL for a viewer who may not see them */
    const struct dj_prior *prior;
    float log_threads;
} dj_rarity;

dj_rarity dj_rarity_new(const dj_sketch *public_terms, const dj_sketch *private_terms);

/* In how many of the base's own threads. */
uint32_t dj_rarity_threads(const dj_rarity *rarity, uint32_t term);

float dj_rarity_of(const dj_rarity *rarity, uint32_t term);

/* Starts to fetch the counts that ranking will ask for: of its title's and errors' words. */
void dj_rarity_prefetch(const dj_rarity *rarity, const dj_record *record);

#endif
