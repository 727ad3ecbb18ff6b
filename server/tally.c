#include "server/tally.h"

#include "kb/base/date.h"
#include "kb/base/hash.h"
#include "kb/base/text.h"
#include "kb/match/match.h"
#include "kb/store/sightings.h"
#include "server/chore.h"
#include "server/log.h"

enum {
    FLUSH_SECONDS = 10,
    PRUNE_SECONDS = DJ_MINUTE,
    MOST_PENDING = 4096,
    ERRORS_A_PASTE = 3,
    LONGEST_LINE = 400,
    REMEMBERED_VOTES = 16384
};

typedef struct {
    dj_feedback_target target;
    dj_feedback change;
} vote;

typedef struct {
    dj_arena arena;
    dj_map places; /* from a key to its place in `sightings`, plus 1 */
    dj_sightings sightings;
    DJ_ARRAY(vote) votes;
} counts;

struct dj_tally {
    dj_store *store;
    dj_chore flusher;
    pthread_mutex_t flushing; /* so that a flush does not return before an earlier one */
    int64_t pruned_at;
    pthread_mutex_t lock; /* for all that follows */
    counts pending;
    uint64_t ballots[REMEMBERED_VOTES]; /* hashes of client and target, the vote in the low bit */
};

static dejalog_status store_counts(dj_tally *tally, const counts *taken)
{
    dj_db *db = NULL;
    int64_t now = dj_now();
    DJ_TRY(dj_store_write(&db, tally->store));
    DJ_EACH (one, &taken->votes)
        dj_feedback_add(db, one->target, one->change);
    DJ_EACH (one, &taken->sightings)
        dj_sightings_add(db, one);
    if (now - tally->pruned_at >= PRUNE_SECONDS) {
        dj_sightings_prune(db, now);
        tally->pruned_at = now;
    }
    return dj_db_end(db, DEJALOG_OK);
}

dejalog_status dj_tally_flush(dj_tally *tally)
{
    pthread_mutex_lock(&tally->flushing);
    pthread_mutex_lock(&tally->lock);
    counts taken = tally->pending;
    tally->pending = (counts){0};
    pthread_mutex_unlock(&tally->lock);
    bool has_any = taken.votes.count || taken.sightings.count;
    dejalog_status status = has_any ? store_counts(tally, &taken) : DEJALOG_OK;
    pthread_mutex_unlock(&tally->flushing);
    dj_arena_clear(&taken.arena);
    return status;
}

static void flush_or_complain(void *tally)
{
    if (dj_tally_flush(tally) != DEJALOG_OK)
        dj_server_log("error: counts were lost: %s", dejalog_status_message());
}

dejalog_status dj_tally_start(dj_tally **out, dj_arena *arena, dj_store *store)
{
    dj_tally *tally = DJ_NEW(arena, dj_tally, 1);
    tally->store = store;
    pthread_mutex_init(&tally->flushing, NULL);
    pthread_mutex_init(&tally->lock, NULL);
    *out = tally;
    return dj_chore_start(&tally->flusher, arena, FLUSH_SECONDS, flush_or_complain, tally);
}

static bool has_word(const cJSON *object, const char *key, const char *word)
{
    return dj_slice_equal(dj_json_get_text(object, key), dj_slice_of(word));
}

static bool cites(const cJSON *match, const cJSON *error)
{
    const cJSON *evidence = NULL;
    cJSON_ArrayForEach (evidence, dj_json_get(match, "evidence")) {
        int64_t line = dj_json_get_int(evidence, "line");
        if (line >= dj_json_get_int(error, "line") && line <= dj_json_get_int(error, "end_line"))
            return true;
    }
    return false;
}

/* The match that cites it; else the best, since evidence names few of the lines that one explains.
 */
static const cJSON *match_for(const cJSON *answer, const cJSON *error)
{
    const cJSON *best = NULL;
    const cJSON *match = NULL;
    cJSON_ArrayForEach (match, dj_json_get(answer, "matches")) {
        if (!dj_match_is_useful(match))
            continue;
        if (cites(match, error))
            return match;
        best = best ? best : match;
    }
    return best;
}

static void replace_text(dj_slice *kept, dj_arena *arena, dj_slice text)
{
    if (!dj_slice_equal(*kept, text))
        *kept = dj_arena_copy(arena, text);
}

/* With the lock held. While a flush is held up, what does not fit is not counted. */
static void count_error(counts *pending, const cJSON *error, const cJSON *match)
{
    dj_arena *arena = &pending->arena;
    dj_slice signature = dj_json_get_text(error, "signature");
    uint64_t key = dj_hash(signature);
    uint32_t place = dj_map_get(&pending->places, key);
    if (!place && pending->sightings.count == MOST_PENDING)
        return;
    if (!place) {
        *DJ_PUSH(arena, &pending->sightings) = (dj_sighting){
            .key = key,
            .signature = dj_arena_copy(arena, dj_text_head(signature, LONGEST_LINE)),
            .example =
                dj_arena_copy(arena, dj_text_head(dj_json_get_text(error, "text"), LONGEST_LINE)),
            .first_seen = dj_now(),
        };
        place = *dj_map_at(&pending->places, arena, key) = (uint32_t)pending->sightings.count;
    }
    dj_sighting *sighting = &pending->sightings.items[place - 1];
    sighting->count++;
    sighting->last_seen = dj_now();
    replace_text(&sighting->answer, arena, dj_json_get_text(match, "id"));
    replace_text(&sighting->answer_fix, arena,
                 dj_json_get_text(dj_json_get(match, "fix"), "status"));
}

/* The causes; or, of a paste that shows none, the one error that it leads with. */
void dj_tally_errors(dj_tally *tally, const cJSON *answer)
{
    const cJSON *error = NULL;
    size_t counted = 0;
    cJSON_ArrayForEach (error, dj_json_get(answer, "errors")) {
        if (counted == ERRORS_A_PASTE || has_word(error, "role", "noise") ||
            (counted > 0 && !has_word(error, "role", "cause")))
            continue;
        const cJSON *match = match_for(answer, error);
        pthread_mutex_lock(&tally->lock);
        count_error(&tally->pending, error, match);
        pthread_mutex_unlock(&tally->lock);
        counted++;
    }
}

/* With the lock held. */
static dj_feedback cast_ballot(dj_tally *tally, uint64_t voter, bool fixed)
{
    uint64_t *last = &tally->ballots[(voter >> 1) % REMEMBERED_VOTES];
    dj_feedback change = {.fixed = fixed, .not_mine = !fixed};
    if (*last >> 1 == voter >> 1)
        (*(*last & 1 ? &change.fixed : &change.not_mine))--;
    *last = voter >> 1 << 1 | fixed;
    return change;
}

dejalog_status dj_tally_vote(dj_feedback *change, dj_tally *tally, uint64_t client,
                             dj_feedback_target target, bool fixed)
{
    dj_slice thread = {(const char *)&target.thread, sizeof target.thread};
    uint64_t voter = dj_hash_more(dj_hash_more(client, thread), target.known);
    counts *pending = &tally->pending;
    pthread_mutex_lock(&tally->lock);
    bool fits = pending->votes.count < MOST_PENDING;
    *change = fits ? cast_ballot(tally, voter, fixed) : (dj_feedback){0};
    if (change->fixed || change->not_mine) {
        target.known = dj_arena_copy(&pending->arena, target.known);
        *DJ_PUSH(&pending->arena, &pending->votes) = (vote){target, *change};
        dj_chore_wake(&tally->flusher); /* whoever cast it is looking */
    }
    pthread_mutex_unlock(&tally->lock);
    return fits ? DEJALOG_OK : dj_fail(DEJALOG_BUSY, "too many votes wait to be stored");
}
