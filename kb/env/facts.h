/* Facts about a machine, as the `facts` object of docs/api.md. An unknown fact is absent. */
#ifndef DJ_ENV_FACTS_H
#define DJ_ENV_FACTS_H

#include "kb/base/json.h"

/* What `text`, already redacted, says of the machine it came from. The tree lives in `arena`. */
cJSON *dj_facts_from_text(dj_arena *arena, dj_slice text);

#endif
