#include "kb/match/ranking.h"

#include "kb/base/date.h"
#include "kb/base/hash.h"
#include "kb/rank/model.h"

#include <math.h>

typedef struct {
    dj_profile profile;
    dj_likeness likeness;
    dj_ranked *family;
} member;

typedef DJ_ARRAY(member) members;

static members measure(const dj_scope *scope, const dj_report *report,
                       const dj_candidates *candidates)
{
    members list = {DJ_NEW(scope->arena, member, candidates->count), 0, candidates->count};
    const dj_overlap_totals *totals = dj_overlap_totals_of(scope->arena, report);
    DJ_EACH (candidate, candidates) {
        member *next = &list.items[list.count];
        dj_record record;
        if (!dj_profile_get(&next->profile, scope->arena, scope->db, candidate->thread_id) ||
            !dj_scope_has(scope, next->profile.key) ||
            !dj_profile_record(&record, scope->arena, scope->db, candidate->thread_id))
            continue;
        dj_measure_overlap(&next->likeness, report, totals, &record);
        dj_measure_errors(&next->likeness, report, &record);
        dj_measure_stacks(&next->likeness, report, &record);
        list.count++;
    }
    return list;
}

/* The original inherits whatever any of its duplicates has in common with the report. */
static void join(dj_ranked *family, const member *joining)
{
    const dj_signals *theirs = &joining->likeness.signals;
    for (size_t i = 0; i < DJ_LIKENESS_SIGNALS; i++)
        family->signals.all[i] = DJ_MAX(family->signals.all[i], theirs->all[i]);
    family->signals.siblings++;
}

static dj_ranking fold(const dj_scope *scope, members *list)
{
    dj_ranking families = {0};
    dj_map places = {0};
    DJ_EACH (one, list) {
        dj_profile original = dj_family_original(scope, &one->profile);
        uint32_t *place = dj_map_at(&places, scope->arena, (uint64_t)original.id);
        if (!*place) {
            dj_ranked *family = DJ_NEW(scope->arena, dj_ranked, 1);
            family->original = original;
            family->duplicates = dj_family_duplicates(scope, &original);
            *DJ_PUSH(scope->arena, &families) = family;
            *place = (uint32_t)families.count;
        }
        one->family = families.items[*place - 1];
        join(one->family, one);
    }
    return families;
}

/* How many other families have each of the report's errors, or all but. */
static void count_sharers(size_t sharers[DJ_REPORT_ERRORS], const members *list)
{
    const float alike = 0.9F;
    for (size_t e = 0; e < DJ_REPORT_ERRORS; e++) {
        sharers[e] = 0;
        DJ_EACH (one, list)
            sharers[e] += one->likeness.pairs[e].likeness >= alike &&
                          one->profile.id == one->family->original.id;
    }
}

static void choose_witnesses(const dj_report *report, const members *list)
{
    size_t sharers[DJ_REPORT_ERRORS];
    count_sharers(sharers, list);
    DJ_EACH (one, list) {
        dj_ranked *family = one->family;
        dj_level level = dj_level_of(report, &one->likeness, sharers);
        float score = dj_model_score(report->kind, &one->likeness.signals);
        if (family->witness.id &&
            (level != family->level ? level < family->level : score <= family->score))
            continue;
        family->witness = one->profile;
        family->likeness = one->likeness;
        family->level = level;
        family->score = score;
    }
}

/* The logarithm of the days since `then`, less that of a year, so that an unknown date is neutral.
 */
static float time_since(int64_t then, int64_t now)
{
    const float year = 365;
    float days = (float)DJ_MAX(now - then, 0) / DJ_DAY;
    return then ? log1pf(days) - log1pf(year) : 0;
}

static void measure_family(dj_ranked *family, int64_t now)
{
    const dj_profile *original = &family->original;
    const dj_signals *witness = &family->likeness.signals;
    dj_signals *s = &family->signals;
    int64_t newest = original->created_at;
    int64_t active = original->active_at;
    dj_fix_status fix = original->fix;
    DJ_EACH (duplicate, &family->duplicates) {
        newest = DJ_MAX(newest, duplicate->created_at);
        active = DJ_MAX(active, duplicate->active_at);
        fix = DJ_MAX(fix, duplicate->fix);
    }
    s->length = witness->length;
    s->both_errors = witness->both_errors;
    s->both_stacks = witness->both_stacks;
    s->no_errors = witness->no_errors;
    s->siblings = logf(s->siblings);
    s->duplicates = log1pf((float)family->duplicates.count);
    s->comments = log1pf((float)original->comments);
    s->age = time_since(newest, now);
    s->fresh = newest ? expf(-(float)DJ_MAX(now - newest, 0) / (3 * DJ_DAY)) : 0;
    s->idle = time_since(active, now);
    s->open = (float)original->open - (float)original->closed;
    s->closed_for = original->closed ? time_since(original->closed_at, now) : 0;
    s->has_fix = fix == DJ_FIX_CONFIRMED;
    s->orphan = original->original.number != 0;
}

static int by_score(const void *left, const void *right)
{
    const dj_ranked *a = *(dj_ranked *const *)left;
    const dj_ranked *b = *(dj_ranked *const *)right;
    if (a->score != b->score)
        return DJ_ORDER(b->score, a->score);
    return DJ_ORDER(a->original.key.number, b->original.key.number);
}

static int by_level(const void *left, const void *right)
{
    const dj_ranked *a = *(dj_ranked *const *)left;
    const dj_ranked *b = *(dj_ranked *const *)right;
    return a->level != b->level ? DJ_ORDER(b->level, a->level) : by_score(left, right);
}

static void add_confidence(dj_ranking *families, dj_arena *arena, dj_report_kind kind)
{
    float *scores = DJ_NEW(arena, float, families->count);
    DJ_SORT(families, by_score);
    for (size_t i = 0; i < families->count; i++)
        scores[i] = families->items[i]->score;
    double best = families->count ? dj_model_confidence(kind, &families->items[0]->signals, scores,
                                                        families->count)
                                  : 0;
    DJ_EACH (family, families)
        (*family)->confidence = best * exp((*family)->score - scores[0]);
}

static bool is_among(const dj_thread_keys *keys, dj_thread_key wanted)
{
    DJ_EACH (key, keys)
        if (key->repo_id == wanted.repo_id && key->number == wanted.number)
            return true;
    return false;
}

dj_ranking dj_rank(const dj_scope *scope, const dj_report *report, const dj_candidates *candidates,
                   const dj_thread_keys *refused)
{
    members list = measure(scope, report, candidates);
    dj_ranking folded = fold(scope, &list);
    dj_ranking families = {0};
    choose_witnesses(report, &list);
    DJ_EACH (each, &folded) {
        dj_ranked *family = *each;
        if (is_among(refused, family->original.key) || is_among(refused, family->witness.key))
            continue;
        measure_family(family, report->at);
        family->score = dj_model_score(report->kind, &family->signals);
        *DJ_PUSH(scope->arena, &families) = family;
    }
    add_confidence(&families, scope->arena, report->kind);
    DJ_SORT(&families, by_level);
    return families;
}
