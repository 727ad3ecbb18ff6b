/*
 * The language of checks (docs/known-errors.md). It has three values: a missing fact is unknown,
 * and so is whatever depends on it. Conditions are short, so each is evaluated as it is read.
 */
#ifndef DJ_ENV_CONDITION_H
#define DJ_ENV_CONDITION_H

#include "kb/base/json.h"

typedef enum {
    DJ_NO = -1,
    DJ_UNKNOWN,
    DJ_YES
} dj_truth;

/* What a condition is asked about. Zeroed but for the arena, it knows nothing. */
typedef struct {
    dj_arena *arena;
    const cJSON *facts;
    const cJSON *gpu; /* the one of facts.gpus that `gpu.NAME` reads */
    dj_slice message; /* the log, from the start of the match for a little way */
    dj_slice nearby;  /* the log on both sides of it */
    /* Set by evaluation: whether a fact was missing, and the DJ_SHOWN_BY_ that fail to show one. */
    bool lacked_a_fact;
    unsigned not_shown_by;
} dj_scene;

/* A condition that is not sound is unknown. */
dj_truth dj_condition_test(dj_scene *scene, dj_slice condition);

/* `sentence`, with each {expression} replaced by its value. */
dj_slice dj_condition_fill(dj_scene *scene, dj_slice sentence);

/* DEJALOG_INVALID, with the reason, for bad syntax or a name that is no fact or function. */
dejalog_status dj_condition_validate(dj_arena *arena, dj_slice condition);
dejalog_status dj_sentence_validate(dj_arena *arena, dj_slice sentence);

#endif
