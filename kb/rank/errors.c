/* Signals from pairing each of a report's errors with the thread's that is most like it. */
#include "kb/rank/signals.h"

#include <math.h>

static float weight_of(float rarity)
{
    return rarity * rarity;
}

static size_t compared_errors(const dj_report *report)
{
    return DJ_MIN(report->record.errors.count, (size_t)DJ_REPORT_ERRORS);
}

/* How much of a fault an error is likely to be, by its role and its place in the order. */
static float standing_of(const dj_record_error *error, size_t place)
{
    static const float by_role[] = {1.0F, 0.7F, 0.6F, 0.0F};
    return by_role[error->role] * (error->generic ? 0.5F : 1.0F) / (1 + 0.15F * (float)place);
}

static float mass_of(const dj_report *report, const dj_record_error *error)
{
    float mass = 0;
    for (size_t w = 0; w < error->word_count; w++)
        mass += weight_of(
            dj_report_rarity(report, report->record.error_words.items[error->first_word + w]));
    return mass;
}

static void pair_with(dj_likeness *out, const dj_report *report, const float *masses,
                      const dj_record *thread, size_t theirs)
{
    const dj_record_error *error = &thread->errors.items[theirs];
    const uint32_t *words = thread->error_words.items + error->first_word;
    float shared[DJ_REPORT_ERRORS] = {0};
    float mass = 0;
    for (size_t w = 0; w < error->word_count; w++) {
        const dj_report_term *word = dj_report_find(report, words[w]);
        float weight = weight_of(word ? word->rarity : dj_rarity_of(&report->rarity, words[w]));
        mass += weight;
        for (unsigned left = word ? word->errors : 0; left; left &= left - 1)
            shared[__builtin_ctz(left)] += weight;
    }
    for (size_t yours = 0; yours < compared_errors(report); yours++) {
        bool same = report->record.errors.items[yours].term == error->term;
        float likeness = same                ? 1
                         : shared[yours] > 0 ? shared[yours] / sqrtf(mass * masses[yours])
                                             : 0;
        if (likeness > out->pairs[yours].likeness || same)
            out->pairs[yours] =
                (dj_error_pair){yours, theirs, DJ_MIN(likeness, 1), shared[yours], 0, same};
        if (theirs == 0)
            out->signals.their_first = DJ_MAX(out->signals.their_first, likeness);
        if (theirs == 0 && yours == 0)
            out->signals.both_first = likeness;
    }
}

void dj_measure_errors(dj_likeness *out, const dj_report *report, const dj_record *thread)
{
    dj_signals *s = &out->signals;
    float masses[DJ_REPORT_ERRORS] = {0};
    float all_standing = 0;
    for (size_t i = 0; i < compared_errors(report); i++)
        masses[i] = mass_of(report, &report->record.errors.items[i]);
    for (size_t i = 0; compared_errors(report) && i < thread->errors.count; i++)
        pair_with(out, report, masses, thread, i);

    for (size_t i = 0; i < compared_errors(report); i++) {
        const dj_record_error *error = &report->record.errors.items[i];
        const dj_error_pair *pair = &out->pairs[i];
        float standing = standing_of(error, i);
        float close = pair->likeness * pair->likeness;
        float worth = standing * close * (1 - expf(-pair->mass));
        if (worth > s->best_error)
            out->best_pair = i;
        s->best_error = DJ_MAX(s->best_error, worth);
        s->error_mass = DJ_MAX(s->error_mass, pair->likeness * log1pf(pair->mass));
        s->error_close = DJ_MAX(s->error_close, close * close * log1pf(pair->mass));
        if (pair->same)
            s->same_error = DJ_MAX(s->same_error, standing * dj_report_rarity(report, error->term));
        s->errors_covered += standing * masses[i] * close;
        all_standing += standing * masses[i];
    }
    s->errors_covered = all_standing > 0 ? s->errors_covered / all_standing : 0;
    s->first_error = out->pairs[0].likeness;
    s->both_errors = report->record.errors.count && thread->errors.count;
    s->no_errors = thread->errors.count == 0;
}
