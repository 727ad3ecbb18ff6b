/* The values of the condition language, and the names that it knows. */
#ifndef DJ_ENV_FUNCTIONS_H
#define DJ_ENV_FUNCTIONS_H

#include "kb/env/condition.h"

/* Zeroed, it is unknown. Numbers and versions are text that starts with a digit. */
typedef struct {
    enum {
        DJ_TERM_UNKNOWN,
        DJ_TERM_TRUTH,
        DJ_TERM_TEXT
    } kind;
    bool truth;
    dj_slice text;
} dj_term;

enum {
    DJ_MAX_ARGUMENTS = 2
};

typedef struct {
    const char *name;
    size_t arguments;   /* with none it is written as a fact is, and hides a fact of its name */
    bool takes_unknown; /* otherwise an unknown argument makes it unknown */
    dj_term (*call)(dj_scene *scene, const dj_term *arguments);
} dj_function;

/* Each ends with a zeroed row. */
extern const dj_function dj_machine_functions[], dj_message_functions[];

dj_term dj_term_truth(bool truth);
dj_term dj_term_number(dj_scene *scene, int64_t number);
/* The empty slice is unknown. */
dj_term dj_term_text(dj_slice text);

/* A member of the facts. If it is missing, the scene remembers. */
const cJSON *dj_scene_fact(dj_scene *scene, const char *name);

#endif
