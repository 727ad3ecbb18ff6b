/* A set of entries, searched for all at once. Immutable, so threads may share it. */
#ifndef DJ_KNOWN_CATALOG_H
#define DJ_KNOWN_CATALOG_H

#include "kb/base/phrases.h"
#include "kb/known/entry.h"

typedef struct {
    const dj_entry *entries;
    size_t count;
    DJ_ARRAY(struct dj_catalog_pattern) patterns;
    const dj_phrases *anchors; /* one for each of `patterns` */
} dj_catalog;

typedef struct {
    const dj_entry *entry;
    dj_slice pattern; /* as it was written */
    dj_slice text;    /* the part of the searched text that matched */
} dj_hit;

typedef DJ_ARRAY(dj_hit) dj_hits;

/* Borrows `entries`, and lives as long as `arena`. */
const dj_catalog *dj_catalog_new(dj_arena *arena, const dj_entry *entries, size_t count);

/* The entries in kb/known, read at first use. */
const dj_catalog *dj_catalog_built_in(void);

/*
 * Appends each entry's first match, in the order found. Source code that only quotes a message is
 * passed over. The work has a bound that is linear in the text, whatever the patterns.
 */
void dj_catalog_search(dj_hits *out, dj_arena *arena, const dj_catalog *catalog, dj_slice text);

/* Whether one of the entry's "unless" patterns is in `line`. */
bool dj_entry_excepts(const dj_entry *entry, dj_slice line);

/* The line of `text` that `part` starts in, cut to `reach` bytes on each side of `part`. */
dj_slice dj_line_around(dj_slice text, dj_slice part, size_t reach);

#endif
