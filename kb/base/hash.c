#include "kb/base/hash.h"

#include <xxhash.h>

enum {
    FIRST_CAPACITY = 64
};

struct dj_map_slot {
    uint64_t key;
    uint32_t value;
    bool used;
};

uint64_t dj_hash(dj_slice bytes)
{
    return XXH3_64bits(bytes.ptr, bytes.len);
}

uint64_t dj_hash_more(uint64_t hash, dj_slice bytes)
{
    return XXH3_64bits_withSeed(bytes.ptr, bytes.len, hash + 1);
}

static struct dj_map_slot *slot_for(const dj_map *map, uint64_t key)
{
    /* Multiplying by 2^64 over the golden ratio spreads keys that are row ids, not hashes. */
    size_t at = (size_t)(key * 0x9E3779B97F4A7C15U >> 32);
    for (;; at++) {
        struct dj_map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->used || slot->key == key)
            return slot;
    }
}

static void grow(dj_map *map, dj_arena *arena)
{
    dj_map old = *map;
    map->capacity = old.capacity ? old.capacity * 4 : FIRST_CAPACITY;
    map->slots = DJ_NEW(arena, struct dj_map_slot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].used)
            *slot_for(map, old.slots[i].key) = old.slots[i];
}

uint32_t *dj_map_at(dj_map *map, dj_arena *arena, uint64_t key)
{
    if (map->count * 2 >= map->capacity)
        grow(map, arena);
    struct dj_map_slot *slot = slot_for(map, key);
    if (!slot->used) {
        *slot = (struct dj_map_slot){.key = key, .used = true};
        map->count++;
    }
    return &slot->value;
}

uint32_t dj_map_get(const dj_map *map, uint64_t key)
{
    return map->capacity ? slot_for(map, key)->value : 0;
}
