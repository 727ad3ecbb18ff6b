/* Facts about a machine, as the `facts` object of docs/gpu.md. An unknown fact is absent. */
#ifndef DJ_ENV_FACTS_H
#define DJ_ENV_FACTS_H

#include "kb/base/json.h"

/* The first member of a probe's output, by which it is recognised in a paste. */
#define DJ_PROBE_MARK "dejalog_probe"
#define DJ_MAX_FACTS DJ_MIB

/* Every tree here lives in the arena given. */

/* What `text`, already redacted, says of the machine it came from, pasted probe output included. */
cJSON *dj_facts_from_text(dj_arena *arena, dj_slice text);

/* The two halves of that. `*probe` is NULL if no probe output was pasted. */
cJSON *dj_facts_read(cJSON **probe, dj_arena *arena, dj_slice text);

/* Facts from anyone: those that have a known name and type, capped and redacted. */
cJSON *dj_facts_clean(dj_arena *arena, const cJSON *facts);

/*
 * The log's facts over the probe's, with "origins". Either may be NULL. Each disagreement adds a
 * sentence to `notes`, unless that is NULL.
 */
cJSON *dj_facts_merge(dj_slices *notes, dj_arena *arena, const cJSON *log, const cJSON *probe);

/* Takes out of merged facts those that came from the probe. */
void dj_facts_drop_probed(cJSON *facts);

/* Whether they show a machine with no GPU at all, not even one that its driver has lost. */
bool dj_facts_show_no_gpu(const cJSON *facts);

#endif
