/* Signals from the terms that a report and a thread share, each term weighed by its rarity. */
#include "kb/rank/signals.h"

#include <math.h>

enum {
    ANYWHERE = DJ_IN_TITLE | DJ_IN_ERROR | DJ_IN_OUTPUT | DJ_IN_PROSE
};

/* bm25's usual constants, for a thread of a typical number of words. */
static const float SATURATION = 1.2F;
static const float LENGTH_EFFECT = 0.75F;
static const float TYPICAL_WORDS = 500;
/* A word in a title counts as if it were said this many more times. */
static const float TITLE_MENTIONS = 3;

typedef enum {
    SHARE, /* the root of the share of the report's weight that the thread has */
    MASS   /* the logarithm of the weight that they share */
} view_measure;

/* The terms of one kind that the report has in one place, looked for in one place of the thread. */
typedef struct {
    size_t signal;
    view_measure measure;
    dj_term_kind kind;
    unsigned yours, theirs;
} view;

static const view views[] = {
    {DJ_SIGNAL_error_words, SHARE, DJ_TERM_WORD, DJ_IN_ERROR, ANYWHERE},
    {DJ_SIGNAL_output_words, SHARE, DJ_TERM_WORD, DJ_IN_OUTPUT, ANYWHERE},
    {DJ_SIGNAL_prose_words, SHARE, DJ_TERM_WORD, DJ_IN_PROSE, ANYWHERE},
    {DJ_SIGNAL_pairs, SHARE, DJ_TERM_PAIR, ANYWHERE, ANYWHERE},
    {DJ_SIGNAL_lines, SHARE, DJ_TERM_LINE, ANYWHERE, ANYWHERE},
    {DJ_SIGNAL_details, SHARE, DJ_TERM_DETAIL, ANYWHERE, ANYWHERE},
    {DJ_SIGNAL_title_in_title, SHARE, DJ_TERM_WORD, DJ_IN_TITLE, DJ_IN_TITLE},
    {DJ_SIGNAL_their_title_mass, MASS, DJ_TERM_WORD, ANYWHERE, DJ_IN_TITLE},
    {DJ_SIGNAL_error_word_mass, MASS, DJ_TERM_WORD, DJ_IN_ERROR, ANYWHERE},
    {DJ_SIGNAL_error_pair_mass, MASS, DJ_TERM_PAIR, DJ_IN_ERROR, ANYWHERE},
    {DJ_SIGNAL_title_pair_mass, MASS, DJ_TERM_PAIR, DJ_IN_TITLE, ANYWHERE},
    {DJ_SIGNAL_prose_pair_mass, MASS, DJ_TERM_PAIR, DJ_IN_PROSE, ANYWHERE},
};

typedef struct {
    uint32_t views; /* a bit for each that the term belongs to */
    float bm25;     /* its weight there */
} term_plan;

struct dj_overlap_plan {
    const dj_report *report;
    term_plan *terms;
    dj_signals most; /* what a thread that had every term would get */
};

static bool is_title_word(dj_term_use use)
{
    return use.kind == DJ_TERM_WORD && use.zones & DJ_IN_TITLE;
}

const dj_overlap_plan *dj_overlap_plan_for(dj_arena *arena, const dj_report *report)
{
    dj_overlap_plan *plan = DJ_NEW(arena, dj_overlap_plan, 1);
    plan->report = report;
    plan->terms = DJ_NEW(arena, term_plan, report->record.terms.count);
    for (size_t i = 0; i < report->record.terms.count; i++) {
        const dj_report_term *term = &report->terms[i];
        for (size_t v = 0; v < DJ_COUNT(views); v++) {
            if (views[v].kind == term->use.kind && views[v].yours & term->use.zones) {
                plan->most.all[views[v].signal] += dj_weight_of(term->rarity);
                plan->terms[i].views |= 1U << v;
            }
        }
        if (term->use.kind == DJ_TERM_WORD)
            plan->terms[i].bm25 =
                term->rarity * (1 + logf(term->use.count)) * (float)(1 + is_title_word(term->use));
        plan->most.bm25 += plan->terms[i].bm25;
    }
    return plan;
}

static float share(float part, float whole)
{
    return whole > 0 ? part / whole : 0;
}

static void add_shared(dj_signals *s, const dj_overlap_plan *plan, const dj_report_term *yours,
                       dj_term_use theirs, float half_full)
{
    const term_plan *term = &plan->terms[yours - plan->report->terms];
    float weight = dj_weight_of(yours->rarity);
    for (uint32_t left = term->views; left; left &= left - 1) {
        const view *v = &views[__builtin_ctz(left)];
        s->all[v->signal] += v->theirs & theirs.zones ? weight : 0;
    }
    if (theirs.kind == DJ_TERM_PAIR)
        s->rarest_pair = DJ_MAX(s->rarest_pair, yours->rarity);
    if (theirs.kind != DJ_TERM_WORD)
        return;
    float mentions = (float)theirs.count + (is_title_word(theirs) ? TITLE_MENTIONS : 0);
    float fullness = mentions / (mentions + half_full);
    s->bm25 += term->bm25 * fullness;
    s->title_in_thread += is_title_word(yours->use) ? weight * fullness : 0;
    s->rarest_word = DJ_MAX(s->rarest_word, yours->rarity);
}

/* A record's first terms are its title's. */
static void measure_their_title(dj_likeness *out, const dj_report *report, const dj_record *thread)
{
    float whole = 0;
    for (size_t i = 0; i < thread->terms.count && thread->uses.items[i].zones & DJ_IN_TITLE; i++) {
        if (thread->uses.items[i].kind != DJ_TERM_WORD)
            continue;
        uint32_t term = thread->terms.items[i];
        const dj_report_term *yours = dj_report_find(report, term);
        float rarity = dj_report_rarity(report, term);
        whole += dj_weight_of(rarity);
        for (unsigned left = yours ? yours->errors : 0; left; left &= left - 1)
            out->in_their_title[__builtin_ctz(left)] += dj_weight_of(rarity);
        if (rarity > out->subject.rarity && !(yours && yours->use.zones & DJ_IN_ERROR)) {
            out->subject.term = term;
            out->subject.rarity = rarity;
            out->subject.in_report = yours != NULL;
        }
    }
    out->signals.their_title = share(out->signals.their_title_mass, whole);
}

void dj_measure_overlap(dj_likeness *out, const dj_overlap_plan *plan, const dj_record *thread)
{
    const float fewest_words = 20;
    dj_signals *s = &out->signals;
    float length = ((float)thread->words + fewest_words) / TYPICAL_WORDS;
    float half_full = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * length);
    for (size_t i = 0; i < thread->terms.count; i++) {
        const dj_report_term *yours = dj_report_find(plan->report, thread->terms.items[i]);
        if (yours)
            add_shared(s, plan, yours, thread->uses.items[i], half_full);
    }
    out->pair_mass = s->pairs;
    measure_their_title(out, plan->report, thread);
    for (const view *v = views; v < views + DJ_COUNT(views); v++) {
        float *signal = &s->all[v->signal];
        *signal =
            v->measure == MASS ? log1pf(*signal) : sqrtf(share(*signal, plan->most.all[v->signal]));
    }
    s->bm25 = sqrtf(share(s->bm25, plan->most.bm25));
    s->title_in_thread = sqrtf(share(s->title_in_thread, plan->most.title_in_title));
    s->length = logf(length);
}
