/* Signals from pairing each of a report's errors with the thread's that is most like it. */
#include "kb/rank/signals.h"

#include <math.h>

/* How much of the fault an error is likely to be, by its role and its place in the order. */
static float standing_of(const dj_record_error *error, size_t place)
{
    static const float by_role[] = {1.0F, 0.7F, 0.6F, 0.0F};
    const float if_generic = 0.5F;
    const float loss_a_place = 0.15F;
    return by_role[error->role] * (error->generic ? if_generic : 1) /
           (1 + loss_a_place * (float)place);
}

static void pair_with(dj_likeness *out, const dj_report *report, const dj_record *thread,
                      size_t theirs)
{
    const dj_record_error *error = &thread->errors.items[theirs];
    const uint32_t *words = thread->error_words.items + error->first_word;
    float shared[DJ_REPORT_ERRORS] = {0};
    unsigned words_shared[DJ_REPORT_ERRORS] = {0};
    float mass = 0;
    for (size_t w = 0; w < error->word_count; w++) {
        const dj_report_term *word = dj_report_find(report, words[w]);
        float weight = dj_weight_of(word ? word->rarity : dj_rarity_of(&report->rarity, words[w]));
        mass += weight;
        for (unsigned left = word ? word->errors : 0; left; left &= left - 1) {
            shared[__builtin_ctz(left)] += weight;
            words_shared[__builtin_ctz(left)]++;
        }
    }
    for (size_t yours = 0; yours < report->compared_errors; yours++) {
        bool same = report->record.errors.items[yours].term == error->term;
        float cosine =
            shared[yours] > 0 ? shared[yours] / sqrtf(mass * report->error_mass[yours]) : 0;
        float likeness = same ? 1 : DJ_MIN(cosine, 1);
        if (likeness > out->pairs[yours].likeness || same)
            out->pairs[yours] = (dj_error_pair){.yours = yours,
                                                .theirs = theirs,
                                                .likeness = likeness,
                                                .mass = shared[yours],
                                                .their_share = mass > 0 ? shared[yours] / mass : 0,
                                                .words = words_shared[yours],
                                                .same = same};
        if (theirs == 0)
            out->signals.their_first_error = DJ_MAX(out->signals.their_first_error, likeness);
    }
}

/* The rarity of the rarest word of `a`'s error that `b`'s lacks. */
static float rarest_missing(const dj_report *report, const dj_record *a, size_t in_a,
                            const dj_record *b, size_t in_b)
{
    const dj_record_error *from = &a->errors.items[in_a];
    const dj_record_error *other = &b->errors.items[in_b];
    float rarest = 0;
    for (size_t w = 0; w < from->word_count; w++) {
        uint32_t word = a->error_words.items[from->first_word + w];
        size_t at = 0;
        while (at < other->word_count && b->error_words.items[other->first_word + at] != word)
            at++;
        if (at == other->word_count)
            rarest = fmaxf(rarest, dj_report_rarity(report, word));
    }
    return rarest;
}

static void look_closer(dj_error_pair *pair, const dj_report *report, const dj_record *thread)
{
    const float worth_a_look = 0.5F;
    if (pair->likeness < worth_a_look)
        return;
    const dj_record_error *theirs = &thread->errors.items[pair->theirs];
    uint8_t status = report->record.errors.items[pair->yours].status;
    pair->other_status = status && theirs->status && status != theirs->status;
    pair->is_their_aside =
        dj_record_has_message(thread) && (theirs->role == DJ_ROLE_WARNING || !theirs->in_opening);
    if (!pair->same)
        pair->unshared =
            fmaxf(rarest_missing(report, &report->record, pair->yours, thread, pair->theirs),
                  rarest_missing(report, thread, pair->theirs, &report->record, pair->yours));
}

void dj_measure_errors(dj_likeness *out, const dj_report *report, const dj_record *thread)
{
    dj_signals *s = &out->signals;
    out->has_message = dj_record_has_message(thread);
    s->both_have_errors = report->compared_errors && thread->errors.count;
    for (size_t i = 0; report->compared_errors && i < thread->errors.count; i++)
        pair_with(out, report, thread, i);
    for (size_t i = 0; i < report->compared_errors; i++) {
        const dj_record_error *error = &report->record.errors.items[i];
        dj_error_pair *pair = &out->pairs[i];
        float standing = standing_of(error, i);
        float worth = standing * pair->likeness * pair->likeness * (1 - expf(-pair->mass));
        look_closer(pair, report, thread);
        out->best_pair = worth > s->best_error ? i : out->best_pair;
        s->best_error = DJ_MAX(s->best_error, worth);
        if (pair->same)
            s->same_signature =
                fmaxf(s->same_signature, standing * dj_report_rarity(report, error->term));
    }
    s->first_error = out->pairs[0].likeness;
}
