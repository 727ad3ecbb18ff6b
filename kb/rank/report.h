/* A report, made ready to be compared with many threads. */
#ifndef DJ_RANK_REPORT_H
#define DJ_RANK_REPORT_H

#include "kb/index/record.h"
#include "kb/rank/rarity.h"

/* A term's weight in every sum. Squared, so that one rare word outweighs several ordinary ones. */
static inline float dj_weight_of(float rarity)
{
    return rarity * rarity;
}

/* Each has weights of its own. */
typedef enum {
    DJ_REPORT_LOG,   /* errors, and no title */
    DJ_REPORT_ISSUE, /* errors and a title */
    DJ_REPORT_PROSE, /* no error */
    DJ_REPORT_STACK, /* a stack, with no message that says anything */
    DJ_REPORT_KINDS
} dj_report_kind;

enum {
    DJ_REPORT_ERRORS = 8
}; /* how many of its errors are compared */

typedef struct {
    uint32_t term;
    dj_term_use use;
    uint8_t errors; /* a bit for each of the report's errors that has this word */
    float rarity;
} dj_report_term;

typedef struct {
    dj_report_kind kind;
    bool has_message;     /* dj_record_has_message() */
    bool only_gives_up;   /* its stack, or with none its text, is that of a wrapper giving up */
    bool site_is_unknown; /* its stack's innermost frame has neither a name nor a library */
    bool has_bland_cause; /* a cause that is generic, as a failed assertion in a test helper is */
    int64_t at;
    dj_rarity rarity;
    dj_record record;
    dj_error_origin origins[DJ_MAX_RECORD_ERRORS];
    size_t compared_errors;
    float error_mass[DJ_REPORT_ERRORS]; /* the weight of each one's words */
    dj_report_term *terms;              /* one for each of the record's */
    const uint16_t *slots;
    size_t slot_mask;
} dj_report;

void dj_report_make(dj_report *out, dj_arena *arena, const dj_log *title, const dj_log *log,
                    dj_rarity rarity);

/* NULL if the report does not have it. */
static inline const dj_report_term *dj_report_find(const dj_report *report, uint32_t term)
{
    for (size_t slot = term >> 1; report->slots[slot &= report->slot_mask]; slot++)
        if (report->terms[report->slots[slot] - 1].term == term)
            return &report->terms[report->slots[slot] - 1];
    return NULL;
}

/* The rarity of any term, looked up only if the report does not have it. */
float dj_report_rarity(const dj_report *report, uint32_t term);

const char *dj_report_kind_name(dj_report_kind kind);

#endif
