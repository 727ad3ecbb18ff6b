/*
 * An OR query ranked by bm25() scores every thread that has any of the words, which takes longer
 * the larger the base. Here the report's most telling terms are looked up one at a time until a
 * budget is spent, so the cost does not grow. Postings that a filter hides cost no budget.
 */
#include "kb/match/candidates.h"

#include "kb/store/terms.h"

#include <math.h>

enum {
    MOST_TERMS = 40,
    MOST_POSTINGS = 5000,
    PLACES = 16384, /* well above that */
    MOST_POSTINGS_A_TERM = 1000
};

/* A long thread has many terms by chance. The ranker prefers open threads, so they are favoured
 * here. */
static const float TYPICAL_LENGTH = 200;
static const float LENGTH_POWER = 0.7F;
static const float IF_CLOSED = 0.7F;

typedef struct {
    uint32_t term, threads;
    float weight;
} lookup;

typedef DJ_ARRAY(lookup) lookups;

static int by_weight(const void *left, const void *right)
{
    const lookup *a = left;
    const lookup *b = right;
    return a->weight != b->weight ? DJ_ORDER(b->weight, a->weight) : DJ_ORDER(a->term, b->term);
}

/* Pairs count for little each: a long message has dozens, and they all lead to the same threads. */
static float emphasis_of(dj_term_use use)
{
    const float in_title = 3, in_error = 1.2F, signature = 3, phrase = 0.3F, repeated = 0.5F;
    float place = use.zones & DJ_IN_TITLE ? in_title : use.zones & DJ_IN_ERROR ? in_error : 1;
    float kind = use.kind == DJ_TERM_ERROR ? signature : use.kind == DJ_TERM_WORD ? 1 : phrase;
    return place * kind * (1 + repeated * logf(use.count));
}

static lookups plan(dj_arena *arena, const dj_report *report)
{
    lookups list = {0};
    for (size_t i = 0; i < report->record.terms.count; i++) {
        const dj_report_term *term = &report->terms[i];
        uint32_t threads =
            dj_term_is_indexed(term->use) ? dj_rarity_threads(&report->rarity, term->term) : 0;
        float weight = emphasis_of(term->use) * term->rarity;
        if (threads)
            *DJ_PUSH(arena, &list) = (lookup){term->term, threads, weight};
    }
    DJ_SORT(&list, by_weight);
    return list;
}

typedef struct {
    int64_t thread_id;
    float score;
} candidate;

typedef DJ_ARRAY(candidate) candidates;

typedef struct {
    candidates found;               /* with room for every posting */
    uint16_t places[PLACES];        /* by a hash of the thread's id: an index, plus one */
    float discounts[UINT8_MAX + 1]; /* by a posting's tag; 0 until it is needed */
} tally;

static float discount_for(tally *t, uint8_t tag)
{
    if (t->discounts[tag] == 0)
        t->discounts[tag] = (dj_tag_is_closed(tag) ? IF_CLOSED : 1) /
                            powf(dj_tag_length(tag) + TYPICAL_LENGTH, LENGTH_POWER);
    return t->discounts[tag];
}

static void count_postings(tally *t, const dj_posting *postings, size_t count, float weight)
{
    for (const dj_posting *posting = postings; posting < postings + count; posting++) {
        size_t slot = (uint64_t)posting->thread_id * 0x9E3779B1U % PLACES;
        while (t->places[slot] &&
               t->found.items[t->places[slot] - 1].thread_id != posting->thread_id)
            slot = (slot + 1) % PLACES;
        if (!t->places[slot]) {
            t->found.items[t->found.count++] = (candidate){posting->thread_id, 0};
            t->places[slot] = (uint16_t)t->found.count;
        }
        t->found.items[t->places[slot] - 1].score += weight * discount_for(t, posting->tag);
    }
}

static bool outscores(const candidate *a, const candidate *b)
{
    return a->score != b->score ? a->score > b->score : a->thread_id > b->thread_id;
}

/* By insertion: of the thousands found, few are ever good enough to be moved. */
static dj_thread_ids best_of(dj_arena *arena, const candidates *found, size_t most)
{
    candidates best = {DJ_NEW(arena, candidate, most + 1), 0, most + 1};
    DJ_EACH (next, found) {
        size_t place = best.count;
        for (; place && outscores(next, &best.items[place - 1]); place--)
            best.items[place] = best.items[place - 1];
        best.items[place] = *next;
        best.count = DJ_MIN(best.count + 1, most);
    }
    dj_thread_ids ids = {0};
    DJ_EACH (one, &best)
        *DJ_PUSH(arena, &ids) = one->thread_id;
    return ids;
}

dj_thread_ids dj_candidates_find(dj_arena *arena, dj_db *db, const dj_report *report,
                                 dj_slice repo_filter, size_t most)
{
    tally *t = DJ_NEW(arena, tally, 1);
    t->found.items = (candidate *)dj_arena_bytes(arena, MOST_POSTINGS * sizeof(candidate));
    dj_posting found[MOST_POSTINGS_A_TERM];
    size_t terms = 0;
    size_t budget = MOST_POSTINGS;
    lookups list = plan(arena, report);
    DJ_EACH (next, &list) {
        if (terms == MOST_TERMS || budget == 0)
            break;
        size_t room = DJ_MIN(budget, (size_t)MOST_POSTINGS_A_TERM);
        if (next->threads > room && t->found.count >= most)
            continue;
        size_t count = dj_terms_find(found, room, arena, db, next->term, repo_filter);
        count_postings(t, found, count, next->weight);
        budget -= count;
        terms++;
    }
    return best_of(arena, &t->found, most);
}
