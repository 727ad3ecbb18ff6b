#include "kb/match/ranking.h"

#include "kb/base/date.h"
#include "kb/base/hash.h"
#include "kb/rank/model.h"
#include "kb/store/feedback.h"
#include "kb/store/rulings.h"

#include <math.h>

typedef struct {
    dj_profile profile;
    dj_likeness likeness;
    dj_ranked *family;
} member;

typedef DJ_ARRAY(member) members;

static members measure(const dj_scope *scope, const dj_report *report,
                       const dj_thread_ids *candidates)
{
    dj_portraits threads = dj_portraits_of(scope->arena, scope->db, candidates);
    members list = {DJ_NEW(scope->arena, member, threads.count), 0, threads.count};
    const dj_overlap_plan *plan = dj_overlap_plan_for(scope->arena, report);
    DJ_EACH (thread, &threads) {
        if (!dj_scope_has(scope, thread->profile.key))
            continue;
        member *next = &list.items[list.count++];
        next->profile = thread->profile;
        dj_rarity_prefetch(&report->rarity, &thread->record);
        dj_measure_overlap(&next->likeness, plan, &thread->record);
        dj_measure_errors(&next->likeness, report, &thread->record);
        dj_measure_stacks(&next->likeness, report, &thread->record);
    }
    return list;
}

/* The original inherits whatever any of its duplicates has in common with the report. */
static void join(dj_ranked *family, const member *joining)
{
    const dj_signals *theirs = &joining->likeness.signals;
    for (size_t i = 0; i < DJ_END_OF_LIKENESS; i++)
        family->signals.all[i] = DJ_MAX(family->signals.all[i], theirs->all[i]);
}

static dj_ranking fold(const dj_scope *scope, members *list)
{
    dj_ranking families = {DJ_NEW(scope->arena, dj_ranked *, list->count), 0, list->count};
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

static dj_crowd crowd_of(dj_arena *arena, const dj_report *report, const members *list)
{
    DJ_ARRAY(const dj_likeness *) originals = {0};
    DJ_EACH (one, list)
        if (one->profile.id == one->family->original.id)
            *DJ_PUSH(arena, &originals) = &one->likeness;
    return dj_crowd_of(report, originals.items, originals.count);
}

/* Each family gets the level of its best member. A member's own signals hold only its text. */
static void choose_witnesses(dj_arena *arena, const dj_report *report, const members *list)
{
    dj_crowd crowd = crowd_of(arena, report, list);
    float best = -INFINITY;
    DJ_EACH (one, list)
        best = fmaxf(best, dj_model_score(report->kind, &one->likeness.signals));
    DJ_EACH (one, list) {
        dj_ranked *family = one->family;
        float score = dj_model_score(report->kind, &one->likeness.signals);
        dj_level level = dj_level_of(report, &crowd, &one->likeness, best - score);
        if (family->witness.id &&
            (level != family->level ? level < family->level : score <= family->text_score))
            continue;
        family->witness = one->profile;
        family->likeness = one->likeness;
        family->level = level;
        family->text_score = score;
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
    s->both_have_errors = witness->both_have_errors;
    s->both_have_stacks = witness->both_have_stacks;
    s->duplicates = log1pf((float)family->duplicates.count);
    s->comments = log1pf((float)original->comments);
    s->age = time_since(newest, now);
    s->idle = time_since(active, now);
    s->open = (float)original->open - (float)original->closed;
    s->closed_for = original->closed ? time_since(original->closed_at, now) : 0;
    s->confirmed_fix = fix == DJ_FIX_CONFIRMED;
}

static int by_level_and_score(const void *left, const void *right)
{
    const dj_ranked *a = *(dj_ranked *const *)left;
    const dj_ranked *b = *(dj_ranked *const *)right;
    if (a->level != b->level)
        return DJ_ORDER(b->level, a->level);
    if (a->score != b->score)
        return DJ_ORDER(b->score, a->score);
    if (a->original.key.number != b->original.key.number)
        return DJ_ORDER(a->original.key.number, b->original.key.number);
    return DJ_ORDER(a->original.id, b->original.id);
}

/* What decides between matches that are equally good. */
static int worth_of(const dj_scope *scope, const dj_ranked *family)
{
    dj_feedback said =
        dj_feedback_get(scope->db, (dj_feedback_target){.thread = family->original.key});
    dj_marks marks = dj_marks_of(scope->arena, scope->db, family->original.key);
    bool by_maintainer = dj_marks_rule_on_fix(&marks);
    bool confirmed = family->signals.confirmed_fix > 0;
    return 8 * (confirmed && by_maintainer) + 4 * confirmed + DJ_ORDER(said.fixed, said.not_mine);
}

/*
 * The model prefers an open thread, as maintainers do when they link. A reader wants the solved
 * one, so of those whose text fits about as well as the first's, the one with the best fix leads.
 */
static void lead_with_a_fix(const dj_scope *scope, dj_ranking *families)
{
    const dj_ranked *first = families->items[0];
    size_t best = 0;
    for (size_t i = 1; first->level != DJ_LEVEL_WEAK && i < families->count; i++) {
        const dj_ranked *rival = families->items[i];
        if (rival->level == first->level &&
            rival->text_score >= first->text_score - DJ_EQUALLY_GOOD &&
            worth_of(scope, rival) > worth_of(scope, families->items[best]))
            best = i;
    }
    dj_ranked *leader = families->items[best];
    memmove(families->items + 1, families->items, best * sizeof *families->items);
    families->items[0] = leader;
}

/* The model gives the first one's. The rest fall with their scores, and never rise down the list.
 */
static void add_confidence(dj_ranking *families, dj_report_kind kind)
{
    const dj_ranked *first = families->items[0];
    double rivals = 0;
    DJ_EACH (family, families)
        rivals += exp((double)(*family)->score - first->score);
    double leading =
        dj_model_confidence(kind, &(dj_leader){&first->signals, first->level, 1 / rivals});
    double ceiling = leading;
    DJ_EACH (family, families)
        ceiling = (*family)->confidence =
            fmin(ceiling, leading * exp((double)(*family)->score - first->score));
}

static bool is_among(const dj_thread_keys *keys, dj_thread_key wanted)
{
    DJ_EACH (key, keys)
        if (key->repo_id == wanted.repo_id && key->number == wanted.number)
            return true;
    return false;
}

dj_ranking dj_rank(const dj_scope *scope, const dj_report *report, const dj_thread_ids *candidates,
                   const dj_thread_keys *refused)
{
    members list = measure(scope, report, candidates);
    dj_ranking folded = fold(scope, &list);
    dj_ranking families = {0};
    choose_witnesses(scope->arena, report, &list);
    DJ_EACH (each, &folded) {
        dj_ranked *family = *each;
        if (is_among(refused, family->original.key) || is_among(refused, family->witness.key))
            continue;
        measure_family(family, report->at);
        family->score = dj_model_score(report->kind, &family->signals);
        *DJ_PUSH(scope->arena, &families) = family;
    }
    if (families.count) {
        DJ_SORT(&families, by_level_and_score);
        lead_with_a_fix(scope, &families);
        add_confidence(&families, report->kind);
    }
    return families;
}
