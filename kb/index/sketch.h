/*
 * How many threads hold each term, in fixed memory: a count-min sketch (Cormode and Muthukrishnan).
 * A count is never too low, and seldom more than a few too high. A table with a row a term would
 * be exact, but it costs an upsert a term at load and grows without bound.
 *
 * One thread at a time may change a sketch, while any number read it.
 */
#ifndef DJ_INDEX_SKETCH_H
#define DJ_INDEX_SKETCH_H

#include "kb/base/slice.h"

#include <stdatomic.h>

typedef struct {
    _Atomic int64_t threads;
    size_t width; /* a power of two */
    _Atomic uint16_t counters[];
} dj_sketch;

/* The width that suits so many threads. */
size_t dj_sketch_width_for(int64_t threads);

/* Release with free(). */
dj_sketch *dj_sketch_new(size_t width);

/* Adds `step`, 1 or -1, for each of the 32-bit terms in `terms`, which need not be aligned. */
void dj_sketch_change(dj_sketch *sketch, dj_slice terms, int step);

uint32_t dj_sketch_count(const dj_sketch *sketch, uint32_t term);

/* Asks the processor for the term's counters ahead of need. */
void dj_sketch_prefetch(const dj_sketch *sketch, uint32_t term);

#endif
