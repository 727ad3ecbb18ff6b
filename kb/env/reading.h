/*
 * Reading facts from text. One pass finds the cue phrases, and only what lies close to a cue is
 * looked at again, so the cost is linear whatever the text.
 */
#ifndef DJ_ENV_READING_H
#define DJ_ENV_READING_H

#include "kb/base/hash.h"
#include "kb/base/json.h"
#include "kb/base/pattern.h"

/* Of two statements of one fact the weightier counts, and of equals the first. */
typedef enum {
    DJ_WEIGHT_HINT = 1, /* a person's word, or an inference */
    DJ_WEIGHT_LISTED,   /* installed, or mentioned by a program in passing */
    DJ_WEIGHT_REPORTED, /* a tool's report on the machine */
    DJ_WEIGHT_EXACT     /* the fullest report, or what the program itself loaded */
} dj_weight;

enum {
    DJ_MAX_GPUS = 64
};

typedef struct {
    dj_arena *arena;
    cJSON *facts;
    dj_map weights; /* by the hash of a fact's key */
    cJSON *gpus[DJ_MAX_GPUS];
    dj_weight gpu_weight;
} dj_reading;

/* The text around a phrase that was found; both sides are capped. */
typedef struct {
    dj_slice before; /* back to the start of the line */
    dj_slice after;  /* from the end of the phrase, over several lines */
    dj_slice line;   /* `before`, the phrase and `after` together */
} dj_sighting;

typedef struct dj_cue {
    const char *phrase;
    dj_pattern pattern; /* for `after`; but one that starts with \A is for `line` */
    dj_weight weight;
    const char *key; /* the fact that group 1 gives */
    void (*read)(dj_reading *, const struct dj_cue *, const dj_captures *); /* or NULL */
} dj_cue;

typedef struct {
    const char *name; /* as pip or conda lists it */
    const char *key;  /* NULL: "frameworks.NAME" */
} dj_package;

/* Each ends with a zeroed row. */
extern dj_cue dj_machine_cues[], dj_gpu_cues[];
extern const dj_package dj_packages[];

/* `key` is a fact's name or "frameworks.NAME"; the text is converted to the fact's type. */
void dj_reading_set(dj_reading *reading, const char *key, dj_slice value, dj_weight weight);

/* Takes the version, if the package's name was seen in a listing. */
void dj_reading_add_package(dj_reading *reading, const dj_package *package, const dj_sighting *at);

/* A size such as "11.76GiB" or "512 bytes", taken from the front of `*rest`. */
bool dj_take_mib(int64_t *out, dj_slice *rest);

#endif
