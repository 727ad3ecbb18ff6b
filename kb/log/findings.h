/* The errors of one log while it is read: counted, given roles, and at last ordered. */
#ifndef DJ_LOG_FINDINGS_H
#define DJ_LOG_FINDINGS_H

#include "kb/base/hash.h"
#include "kb/log/message.h"

typedef struct {
    size_t row;  /* rows before it */
    size_t step; /* commands that the log has echoed before it */
} dj_position;

typedef struct {
    dj_error error;
    int weight;
    dj_position first, last; /* where it appears */
    bool may_be_prose;
    bool complains; /* its words tell of a failure, whatever its role */
    bool fails_test;
} dj_finding;

/* Ready for use when zeroed. */
typedef struct {
    DJ_ARRAY(dj_finding) list;
    dj_map places; /* from a key to its index in the list, plus one */
    size_t next_victim;
} dj_findings;

/*
 * Adds the message that begins at the first of `rows`, or counts it again. What is kept is copied
 * to `arena`. The result is valid until the next call.
 */
dj_finding *dj_findings_add(dj_findings *findings, dj_arena *arena, dj_arena *scratch,
                            const dj_message *message, dj_rows rows, dj_position position);
/* NULL if there is none. */
dj_finding *dj_findings_get(const dj_findings *findings, uint64_t key);

/* Fills `log->errors`. A post is a person's writing, and has `rows` rows. */
void dj_findings_order(dj_log *log, dj_arena *arena, dj_findings *findings, size_t rows,
                       bool is_post);

/* Sets the role, and whether it is generic or a verdict, from the finding's own words. */
void dj_finding_judge(dj_finding *finding);

#endif
