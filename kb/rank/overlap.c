/* Signals from the terms that a report and a thread share, each term weighed by its rarity. */
#include "kb/rank/signals.h"

#include <math.h>

enum {
    ANYWHERE = 31
};

/* The terms of one kind that the report has in one place, looked for in one place of the thread. */
typedef struct {
    dj_term_kind kind;
    unsigned yours, theirs;
} view;

static const view views[] = {
    {DJ_TERM_WORD, ANYWHERE, ANYWHERE},
    {DJ_TERM_WORD, ANYWHERE, DJ_IN_OPENING},
    {DJ_TERM_WORD, DJ_IN_ERROR, ANYWHERE},
    {DJ_TERM_WORD, DJ_IN_ERROR, DJ_IN_ERROR | DJ_IN_TITLE},
    {DJ_TERM_WORD, DJ_IN_OUTPUT, ANYWHERE},
    {DJ_TERM_WORD, DJ_IN_PROSE, ANYWHERE},
    {DJ_TERM_WORD, DJ_IN_TITLE, DJ_IN_TITLE},
    {DJ_TERM_WORD, DJ_IN_TITLE, DJ_IN_OPENING},
    {DJ_TERM_WORD, DJ_IN_TITLE, ANYWHERE},
    {DJ_TERM_PAIR, ANYWHERE, ANYWHERE},
    {DJ_TERM_PAIR, DJ_IN_ERROR, ANYWHERE},
    {DJ_TERM_PAIR, DJ_IN_TITLE, ANYWHERE},
    {DJ_TERM_PAIR, DJ_IN_OUTPUT, ANYWHERE},
    {DJ_TERM_PAIR, DJ_IN_PROSE, ANYWHERE},
    {DJ_TERM_LINE, ANYWHERE, ANYWHERE},
    {DJ_TERM_DETAIL, ANYWHERE, ANYWHERE},
    {DJ_TERM_DETAIL, DJ_IN_ERROR, ANYWHERE},
    {DJ_TERM_FRAME, ANYWHERE, ANYWHERE},
    {DJ_TERM_CALL, ANYWHERE, ANYWHERE},
    {DJ_TERM_WORD, ANYWHERE, DJ_IN_TITLE},
    {DJ_TERM_PAIR, ANYWHERE, DJ_IN_TITLE},
};
enum {
    VIEWS = DJ_COUNT(views)
};

struct dj_overlap_totals {
    float view[VIEWS];
    float bm25, square, title;
    uint32_t *views_of_term;
    float *boost;
};

static float weight_of(float rarity)
{
    return rarity * rarity;
}

static float emphasis(dj_term_use use)
{
    return (1 + logf(use.count)) * (use.zones & DJ_IN_TITLE ? 2.0F : 1.0F);
}

const dj_overlap_totals *dj_overlap_totals_of(dj_arena *arena, const dj_report *report)
{
    dj_overlap_totals *totals = DJ_NEW(arena, dj_overlap_totals, 1);
    totals->views_of_term = DJ_NEW(arena, uint32_t, report->record.terms.count);
    totals->boost = DJ_NEW(arena, float, report->record.terms.count);
    for (size_t i = 0; i < report->record.terms.count; i++) {
        const dj_report_term *term = &report->terms[i];
        for (size_t v = 0; v < VIEWS; v++) {
            if (views[v].kind == term->use.kind && views[v].yours & term->use.zones) {
                totals->view[v] += weight_of(term->rarity);
                totals->views_of_term[i] |= 1U << v;
            }
        }
        totals->boost[i] = emphasis(term->use) * term->rarity;
        if (term->use.kind == DJ_TERM_WORD) {
            totals->bm25 += totals->boost[i];
            totals->square += totals->boost[i] * totals->boost[i];
        }
    }
    return totals;
}

static float share(float part, float whole)
{
    return whole > 0 ? part / whole : 0;
}

void dj_measure_overlap(dj_likeness *out, const dj_report *report, const dj_overlap_totals *totals,
                        const dj_record *thread)
{
    dj_signals *s = &out->signals;
    float shared[VIEWS] = {0};
    float title = 0, title_pairs = 0, errors = 0, square = 0, square_all = 0, pairs = 0, length = 0;
    for (size_t i = 0; i < thread->terms.count; i++)
        length += thread->uses.items[i].kind == DJ_TERM_WORD ? thread->uses.items[i].count : 0;
    float saturation = 1.2F * (0.25F + 0.75F * length / 500);
    for (size_t i = 0; i < thread->terms.count; i++) {
        dj_term_use use = thread->uses.items[i];
        const dj_report_term *yours = dj_report_find(report, thread->terms.items[i]);
        float rarity =
            yours ? yours->rarity : dj_rarity_of(&report->rarity, thread->terms.items[i]);
        float weight = weight_of(rarity);
        float boost = emphasis(use) * rarity;
        if (use.kind == DJ_TERM_WORD) {
            title += use.zones & DJ_IN_TITLE ? weight : 0;
            errors += (use.zones & DJ_IN_ERROR) && (use.zones & DJ_IN_OPENING) ? weight : 0;
            square += use.zones & DJ_IN_OPENING ? boost * boost : 0;
            square_all += boost * boost;
        } else if (use.kind == DJ_TERM_PAIR) {
            title_pairs += use.zones & DJ_IN_TITLE ? weight : 0;
            pairs += use.zones & DJ_IN_OPENING ? weight : 0;
        }
        if (!yours)
            continue;
        size_t index = (size_t)(yours - report->terms);
        for (uint32_t left = totals->views_of_term[index]; left; left &= left - 1) {
            int v = __builtin_ctz(left);
            shared[v] += views[v].theirs & use.zones ? weight : 0;
        }
        if (use.kind == DJ_TERM_WORD) {
            float count = (float)use.count + (use.zones & DJ_IN_TITLE ? 3 : 0);
            s->bm25 += totals->boost[index] * count / (count + saturation);
            s->title_tf +=
                yours->use.zones & DJ_IN_TITLE ? weight * count / (count + saturation) : 0;
            s->cosine += use.zones & DJ_IN_OPENING ? totals->boost[index] * boost : 0;
            s->cosine_all += totals->boost[index] * boost;
            s->their_errors +=
                (use.zones & DJ_IN_ERROR) && (use.zones & DJ_IN_OPENING) ? weight : 0;
            s->rarest_word = DJ_MAX(s->rarest_word, rarity);
            s->rare_words += weight * weight * weight;
        } else if (use.kind == DJ_TERM_PAIR) {
            s->rarest_pair = DJ_MAX(s->rarest_pair, rarity);
            s->their_pairs += use.zones & DJ_IN_OPENING ? weight : 0;
        } else if (use.kind == DJ_TERM_LINE) {
            s->rarest_line = DJ_MAX(s->rarest_line, rarity);
        }
    }
    for (size_t v = 0; v < VIEWS; v++) {
        s->all[v] = sqrtf(share(shared[v], totals->view[v]));
        s->all[VIEWS + v] = log1pf(shared[v]);
    }
    s->bm25 = sqrtf(share(s->bm25, totals->bm25));
    s->title_tf = sqrtf(share(s->title_tf, totals->view[6]));
    s->cosine = sqrtf(share(s->cosine, sqrtf(square * totals->square)));
    s->cosine_all = sqrtf(share(s->cosine_all, sqrtf(square_all * totals->square)));
    s->their_title = share(shared[19], title);
    s->their_title_pairs = share(shared[20], title_pairs);
    s->their_errors = share(s->their_errors, errors);
    s->their_pairs = sqrtf(share(s->their_pairs, pairs));
    s->rare_words = log1pf(s->rare_words);
    s->length = logf(length + 20) - logf(500);
}
