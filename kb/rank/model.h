/* The fitted linear models. tests/bench/fit.py writes their weights to weights.tsv. */
#ifndef DJ_RANK_MODEL_H
#define DJ_RANK_MODEL_H

#include "kb/rank/level.h"

const char *dj_signal_name(size_t signal);
const dj_signals *dj_model_weights(dj_report_kind kind);

/* The sum of the signals times their weights. It orders the threads of one report. */
float dj_model_score(dj_report_kind kind, const dj_signals *signals);

/* The first of a report's matches, and how it stands among the rest. */
typedef struct {
    const dj_signals *signals;
    dj_level level;
    double share; /* its part of the softmax of all their scores */
} dj_leader;

/* The chance that it is the same fault, roughly, allowing for "none of these". */
double dj_model_confidence(dj_report_kind kind, const dj_leader *leader);

#endif
