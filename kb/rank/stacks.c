/*
 * Signals from stacks, after FaST (Rodrigues, Aloise and Fernandes, 2022): a frame weighs less the
 * deeper and the more common it is, and equal frames pair up in order, worth less the farther apart
 * they are. Here common frames (raise, abort, a panic handler) also add little to the depth.
 */
#include "kb/rank/signals.h"

#include <math.h>

static const float DISTANCE_DECAY = 0.1F;

typedef struct {
    uint32_t frames[DJ_MAX_RECORD_FRAMES];
    float masses[DJ_MAX_RECORD_FRAMES];  /* by rarity alone */
    float weights[DJ_MAX_RECORD_FRAMES]; /* and by depth */
    size_t count;
    float total;
} weighed_stack;

static void weigh(weighed_stack *out, const dj_report *report, const dj_record *record,
                  size_t index)
{
    const dj_record_stack *stack = &record->stacks.items[index];
    float depth = 1;
    out->count = stack->frame_count;
    out->total = 0;
    for (size_t i = 0; i < out->count; i++) {
        out->frames[i] = record->frames.items[stack->first_frame + i];
        float rarity = dj_report_rarity(report, out->frames[i]);
        out->masses[i] = dj_weight_of(rarity);
        out->weights[i] = out->masses[i] / depth;
        out->total += out->weights[i];
        depth += rarity;
    }
}

/* The weight of the frames, from the innermost on, in which the two do not differ at all. */
static float common_top(const weighed_stack *yours, const weighed_stack *theirs)
{
    float mass = 0;
    for (size_t p = 0;
         p < DJ_MIN(yours->count, theirs->count) && yours->frames[p] == theirs->frames[p]; p++)
        mass += yours->masses[p];
    return mass;
}

static void compare(dj_likeness *out, const weighed_stack *yours, const weighed_stack *theirs)
{
    uint64_t taken = 0;
    float paired = 0;
    float mass = 0;
    for (size_t p = 0; p < yours->count; p++) {
        size_t q = 0;
        while (q < theirs->count && (taken >> q & 1 || theirs->frames[q] != yours->frames[p]))
            q++;
        if (q == theirs->count)
            continue;
        taken |= (uint64_t)1 << q;
        /* A pair gains by how near they are, and is spared the loss of its weight in any case. */
        float nearness = expf(-DISTANCE_DECAY * fabsf((float)p - (float)q));
        paired += (yours->weights[p] + theirs->weights[q]) * (1 + nearness) / 2;
        mass += yours->masses[p];
    }
    float likeness = paired > 0 ? paired / (yours->total + theirs->total) : 0;
    out->frame_mass = likeness > out->signals.stack ? mass : out->frame_mass;
    out->signals.stack = DJ_MAX(out->signals.stack, likeness);
    out->signals.stack_top = fmaxf(out->signals.stack_top, 1 - expf(-common_top(yours, theirs)));
}

void dj_measure_stacks(dj_likeness *out, const dj_report *report, const dj_record *thread)
{
    weighed_stack yours;
    weighed_stack theirs;
    out->signals.both_have_stacks = report->record.stacks.count && thread->stacks.count;
    for (size_t j = 0; report->record.stacks.count && j < thread->stacks.count; j++) {
        weigh(&theirs, report, thread, j);
        for (size_t i = 0; i < report->record.stacks.count; i++) {
            weigh(&yours, report, &report->record, i);
            compare(out, &yours, &theirs);
        }
    }
    out->signals.stack_mass = out->signals.stack * log1pf(out->frame_mass);
}
