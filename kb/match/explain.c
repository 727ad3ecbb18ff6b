#include "kb/match/explain.h"

#include "kb/rank/model.h"

#include <math.h>

enum {
    MOST_STACKS = 8,
    MOST_FRAMES = 64
};

void dj_explain_log(cJSON *explanation, const dj_log *log)
{
    cJSON *stacks = dj_json_add_array(explanation, "stacks");
    for (size_t s = 0; s < DJ_MIN(log->stacks.count, (size_t)MOST_STACKS); s++) {
        const dj_stack *stack = &log->stacks.items[s];
        cJSON *frames = dj_json_add_array(stacks, NULL);
        for (size_t f = 0; f < DJ_MIN(stack->count, (size_t)MOST_FRAMES); f++) {
            cJSON *frame = dj_json_add_object(frames, NULL);
            dj_json_add_text_or_null(frame, "function", stack->items[f].function);
            dj_json_add_text_or_null(frame, "file", stack->items[f].file);
        }
    }
}

static void add_values(cJSON *parent, const char *key, const dj_signals *signals)
{
    const double precision = 1e4;
    cJSON *values = dj_json_add_array(parent, key);
    for (size_t i = 0; i < DJ_SIGNAL_COUNT; i++)
        dj_json_add_real(values, NULL, round(signals->all[i] * precision) / precision);
}

void dj_explain_ranking(cJSON *explanation, const dj_scope *scope, const dj_report *report,
                        const dj_ranking *ranking)
{
    dj_json_add_string(explanation, "report_kind", dj_report_kind_name(report->kind));
    cJSON *names = dj_json_add_array(explanation, "signals");
    for (size_t i = 0; i < DJ_SIGNAL_COUNT; i++)
        dj_json_add_string(names, NULL, dj_signal_name(i));
    add_values(explanation, "weights", dj_model_weights(report->kind));
    cJSON *candidates = dj_json_add_array(explanation, "candidates");
    DJ_EACH (family, ranking) {
        cJSON *candidate = dj_json_add_object(candidates, NULL);
        dj_json_add_text(candidate, "id", dj_scope_thread_id(scope, (*family)->original.key));
        dj_json_add_string(candidate, "level", dj_level_name((*family)->level));
        dj_json_add_real(candidate, "score", (*family)->score);
        add_values(candidate, "values", &(*family)->signals);
    }
}
