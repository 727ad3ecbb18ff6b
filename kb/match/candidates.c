/*
 * An OR query ranked by bm25() scores every thread that has any of the words, which takes longer
 * the larger the base. Here the report's most telling terms are looked up one at a time until a
 * budget is spent, so the cost does not grow. Postings that a filter hides cost no budget.
 */
#include "kb/match/candidates.h"

#include "kb/base/hash.h"
#include "kb/store/terms.h"

#include <math.h>

enum {
    MOST_TERMS = 48,
    MOST_POSTINGS = 6000,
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

static int by_score(const void *left, const void *right)
{
    const dj_candidate *a = left;
    const dj_candidate *b = right;
    return a->score != b->score ? DJ_ORDER(b->score, a->score)
                                : DJ_ORDER(b->thread_id, a->thread_id);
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

static void tally(dj_candidates *found, dj_map *places, dj_arena *arena,
                  const dj_postings *postings, float weight)
{
    DJ_EACH (posting, postings) {
        uint32_t *place = dj_map_at(places, arena, (uint64_t)posting->thread_id);
        if (!*place) {
            *DJ_PUSH(arena, found) =
                (dj_candidate){posting->thread_id, 0, posting->length, posting->closed};
            *place = (uint32_t)found->count;
        }
        found->items[*place - 1].score += weight;
    }
}

dj_candidates dj_candidates_find(dj_arena *arena, dj_db *db, const dj_report *report,
                                 dj_slice repo_filter, size_t most)
{
    dj_candidates found = {0};
    dj_map places = {0};
    dj_postings postings = {0};
    size_t terms = 0;
    size_t budget = MOST_POSTINGS;
    lookups list = plan(arena, report);
    DJ_EACH (next, &list) {
        if (terms == MOST_TERMS || budget == 0)
            break;
        size_t room = DJ_MIN(budget, (size_t)MOST_POSTINGS_A_TERM);
        if (next->threads > room && found.count >= most)
            continue;
        dj_terms_find(&postings, arena, db, next->term, repo_filter, room);
        tally(&found, &places, arena, &postings, next->weight);
        budget -= postings.count;
        terms++;
    }
    DJ_EACH (candidate, &found)
        candidate->score *= (candidate->closed ? IF_CLOSED : 1) /
                            powf((float)candidate->length + TYPICAL_LENGTH, LENGTH_POWER);
    DJ_SORT(&found, by_score);
    found.count = DJ_MIN(found.count, most);
    return found;
}
