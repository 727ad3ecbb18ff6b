/*
 * Signals from stacks, after FaST (Rodrigues, Aloise and Fernandes, 2022): a frame weighs less the
 * deeper and the more common it is; equal frames pair up in order and add their weights, less the
 * farther apart they are; frames with no partner take theirs away.
 */
#include "kb/rank/signals.h"

#include <math.h>

static const float DISTANCE_DECAY = 0.1F;

typedef struct {
    const dj_record_frame *frames;
    size_t count;
    float weights[DJ_MAX_RECORD_FRAMES];
    float rarities[DJ_MAX_RECORD_FRAMES];
    float total, flat;
} weighed_stack;

/* A frame with no name is known by its library alone. */
static uint32_t identity_of(dj_record_frame frame)
{
    return frame.function ? frame.function : frame.file;
}

static void weigh(weighed_stack *out, const dj_report *report, const dj_record *record,
                  size_t index)
{
    const dj_record_stack *stack = &record->stacks.items[index];
    out->frames = record->frames.items + stack->first_frame;
    out->count = stack->frame_count;
    out->total = out->flat = 0;
    float depth = 1;
    for (size_t i = 0; i < out->count; i++) {
        float rarity = dj_report_rarity(report, identity_of(out->frames[i]));
        out->rarities[i] = rarity * rarity;
        out->weights[i] = rarity * rarity / depth;
        depth += rarity;
        out->total += out->weights[i];
        out->flat += out->rarities[i];
    }
}

static void compare(dj_signals *s, const weighed_stack *yours, const weighed_stack *theirs)
{
    uint64_t taken = 0;
    float paired = 0, paired_yours = 0, paired_theirs = 0, mass = 0, files = 0;
    for (size_t p = 0; p < yours->count; p++) {
        size_t q = 0;
        while (q < theirs->count &&
               (taken >> q & 1 || identity_of(theirs->frames[q]) != identity_of(yours->frames[p])))
            q++;
        if (p < theirs->count && yours->frames[p].file &&
            yours->frames[p].file == theirs->frames[p].file)
            files += yours->weights[p];
        if (q == theirs->count)
            continue;
        taken |= (uint64_t)1 << q;
        paired += (yours->weights[p] + theirs->weights[q]) *
                  expf(-DISTANCE_DECAY * fabsf((float)p - (float)q));
        paired_yours += yours->weights[p];
        paired_theirs += theirs->weights[q];
        mass += yours->rarities[p];
    }
    float total = yours->total + theirs->total;
    if (yours->total <= 0 || theirs->total <= 0)
        return;
    float fast = (paired + paired_yours + paired_theirs) / (2 * total);
    s->stack = DJ_MAX(s->stack, fast);
    s->stack_mass = DJ_MAX(s->stack_mass, fast * log1pf(mass));
    s->stack_files = DJ_MAX(s->stack_files, files / yours->total);
    s->stack_contained = DJ_MAX(s->stack_contained,
                                DJ_MAX(paired_yours / yours->total, paired_theirs / theirs->total));
    s->stack_flat = DJ_MAX(s->stack_flat, 2 * mass / (yours->flat + theirs->flat));
    float top = 0;
    for (size_t p = 0; p < DJ_MIN(yours->count, theirs->count) &&
                       identity_of(yours->frames[p]) == identity_of(theirs->frames[p]);
         p++)
        top += yours->rarities[p];
    s->stack_top = DJ_MAX(s->stack_top, 1 - expf(-top));
}

void dj_measure_stacks(dj_likeness *out, const dj_report *report, const dj_record *thread)
{
    weighed_stack yours;
    weighed_stack theirs;
    out->signals.both_stacks = report->record.stacks.count && thread->stacks.count;
    for (size_t i = 0; thread->stacks.count && i < report->record.stacks.count; i++) {
        weigh(&yours, report, &report->record, i);
        for (size_t j = 0; j < thread->stacks.count; j++) {
            weigh(&theirs, report, thread, j);
            compare(&out->signals, &yours, &theirs);
        }
    }
}
