/* Fast hashing, and a table keyed by hashes. Not for secrets. */
#ifndef DJ_BASE_HASH_H
#define DJ_BASE_HASH_H

#include "kb/base/arena.h"

/* The same on every machine and in every release. */
uint64_t dj_hash(dj_slice bytes);
/* Extends `hash` with more bytes; the boundary between the two counts. */
uint64_t dj_hash_more(uint64_t hash, dj_slice bytes);

/* From 64-bit keys to 32-bit values, growing in an arena. Empty when zeroed. */
typedef struct {
    struct dj_map_slot *slots;
    size_t count, capacity;
} dj_map;

/* The value under `key`, added as 0 if new. Valid until the next key is added. */
uint32_t *dj_map_at(dj_map *map, dj_arena *arena, uint64_t key);
/* The value under `key`, or 0. */
uint32_t dj_map_get(const dj_map *map, uint64_t key);

#endif
