/* An answer in the making, which the stages of a match fill in turn. */
#ifndef DJ_MATCH_ANSWER_H
#define DJ_MATCH_ANSWER_H

#include "kb/fix/fix.h"
#include "kb/match/match.h"
#include "kb/rank/level.h"
#include "kb/store/repos.h"

typedef enum {
    DJ_VERDICT_RULED_OUT = -1,
    DJ_VERDICT_UNKNOWN,
    DJ_VERDICT_CONFIRMED
} dj_verdict;

/* A thread or a known error that the report matches. */
typedef struct {
    cJSON *json; /* has no parent yet; "confidence", "level" and "role" are added from below */
    bool is_known;
    double confidence;
    dj_level level;
    const dj_error *error; /* the report's error that matched, or NULL */
    dj_role role;
    dj_fix_status fix;
    dj_verdict verdict;
    /* Of a thread: its errors' messages, the one that matched first, and its reporter's machine. */
    dj_slices their_errors;
    const cJSON *their_facts;
} dj_found;

typedef struct {
    dj_arena *arena;
    dj_db *db;
    const dj_match_request *request;
    size_t limit;
    bool has_line_marks; /* whether the base has any "noise" or "not this" */
    cJSON *explanation;  /* NULL unless asked for; has no parent yet */
    dj_repos all_repos;
    dj_repos repos; /* those that were asked for and that the viewer may see */
    bool with_known;
    dj_slice title; /* redacted */
    dj_log log;
    cJSON *facts; /* has no parent yet */
    DJ_ARRAY(dj_found) found;
    const struct dj_mentions *mentions; /* the known errors that the report shows */
    dj_slices notes; /* sentences for the reader, such as where the log and the probe disagree */
} dj_answer;

/*
 * The stages, in the order that they run. Trees that "have no parent yet" are made with cJSON's own
 * constructors, and match.c either adds them to the answer or deletes them.
 */

/* Sets `facts` from the log, the probe output in it and the request's, merged. */
void dj_answer_gather_facts(dj_answer *answer);

/* Gives the log's errors the roles that known entries name; `with_known` adds those to `found`. */
void dj_answer_add_known(dj_answer *answer);

/* Adds the threads, best first. */
void dj_answer_add_threads(dj_answer *answer);

/* Gives each of `found` its verdict and its "environment", and leads with the fix that holds. */
void dj_answer_check(dj_answer *answer);

#endif
