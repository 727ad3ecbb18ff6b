/*
 * How many threads hold each term. The database has a snapshot of a sketch and the changes since;
 * each process keeps the sketch in memory and catches up on the changes that it has not seen.
 */
#ifndef DJ_STORE_FREQUENCIES_H
#define DJ_STORE_FREQUENCIES_H

#include "kb/index/sketch.h"
#include "kb/store/store.h"

/* Of the public or of the private threads, at least as new as `db`. Borrowed until `arena` clears.
 */
const dj_sketch *dj_frequencies_get(dj_arena *arena, dj_db *db, bool of_private);

/* The rest is for the core of kb/store. */

typedef struct {
    int64_t threads;         /* how many more there are */
    dj_slice added, removed; /* 32-bit terms */
} dj_frequency_change;

void dj_frequencies_log(dj_db *db, bool of_private, const dj_frequency_change *change);

/*
 * Writes a new snapshot where the changes have piled up, or the sketch has been outgrown. It does
 * nothing once its transaction has logged a change, which memory must not see before the commit.
 */
void dj_frequencies_tidy(dj_db *db);
/* Writes new snapshots now, first in a transaction, so that no change tells of a deleted thread. */
void dj_frequencies_fold(dj_db *db);
/* Counts everything again from the records. */
void dj_frequencies_recount(dj_db *db);

/* Starts the counts of new, empty derived tables. */
void dj_frequencies_create(dj_db *db);
/* Spares the next process from going through more than a few changes. First in a transaction. */
void dj_frequencies_settle(dj_db *db);

struct dj_frequency_cache *dj_frequency_cache_new(void);
void dj_frequency_cache_free(struct dj_frequency_cache *cache);

#endif
