/* What the facts say of an entry's causes, and that as the JSON of an answer. */
#ifndef DJ_KNOWN_FINDING_H
#define DJ_KNOWN_FINDING_H

#include "kb/env/condition.h"
#include "kb/known/entry.h"

typedef struct {
    const dj_cause *cause;
    dj_truth holds;
    dj_slice reason;       /* empty if unknown */
    bool lacked_a_fact;    /* and so is unknown */
    unsigned not_shown_by; /* see dj_scene */
} dj_finding;

/* Those that hold, then the unknown, then those ruled out; otherwise in the entry's order. */
typedef DJ_ARRAY(dj_finding) dj_findings;

/* With several GPUs, a cause holds if it does for one, and is ruled out if it is for all. */
dj_findings dj_entry_judge(const dj_entry *entry, const dj_scene *scene);

/* The causes that are faults of this machine whatever is run on it. */
dj_findings dj_entry_faults(const dj_entry *entry, const dj_scene *scene);

/* Yes if one cause holds, no if none can. */
dj_truth dj_findings_verdict(const dj_findings *findings);

/* "confirmed", "ruled_out" or "unknown". */
const char *dj_verdict_name(dj_truth verdict);

/* A cause's fix in the shape of an answer's, with no parent yet. */
cJSON *dj_cause_fix_json(dj_arena *arena, const dj_cause *cause);

#endif
