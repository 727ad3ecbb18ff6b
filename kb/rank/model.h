/* The fitted linear model. tests/bench/fit.py writes its weights to weights.tsv. */
#ifndef DJ_RANK_MODEL_H
#define DJ_RANK_MODEL_H

#include "kb/rank/signals.h"

const char *dj_signal_name(size_t signal);
const dj_signals *dj_model_weights(dj_report_kind kind);

/* The sum of the signals times their weights. It orders the threads of one report. */
float dj_model_score(dj_report_kind kind, const dj_signals *signals);

/* The chance that the best of `count` threads, whose scores fall from the first, is the same fault.
 */
double dj_model_confidence(dj_report_kind kind, const dj_signals *best, const float *scores,
                           size_t count);

#endif
