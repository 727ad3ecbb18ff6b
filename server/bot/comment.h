/* From the answer to a report, the bot's comment. No I/O. */
#ifndef DJ_BOT_COMMENT_H
#define DJ_BOT_COMMENT_H

#include "kb/thread/thread.h"

/* Parts of the answer. */
typedef struct {
    const cJSON *lead; /* the strong match that is explained; NULL if there is nothing to say */
    const cJSON *fix;  /* the lead's; may be NULL */
    DJ_ARRAY(const cJSON *) threads; /* the earlier issues that are listed */
} dj_comment_plan;

/* Whether the answer found an error in the report, beyond warnings and noise. */
bool dj_comment_has_error(const cJSON *answer);

/* What is worth saying to `issue`, whose `repo` is set. */
dj_comment_plan dj_comment_choose(dj_arena *arena, const cJSON *answer, const dj_thread *issue);

/* The report's line that a match is offered for; empty if only their words are alike. */
dj_slice dj_comment_line_of(const cJSON *match);

/* The Markdown, for a plan that has a lead. */
dj_slice dj_comment_write(dj_arena *arena, const dj_comment_plan *plan, const dj_thread *issue);

#endif
