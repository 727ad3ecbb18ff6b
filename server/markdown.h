/* Stored Markdown as HTML that is safe to put in a page. Never for a paste. */
#ifndef DJ_SERVER_MARKDOWN_H
#define DJ_SERVER_MARKDOWN_H

#include "kb/base/json.h"

/* Zeroed for each reply. */
typedef struct {
    size_t rendered; /* bytes */
    double seconds;
} dj_markdown_budget;

/*
 * Adds "KEY_html" beside the text under `key`, unless there is none or a cap is passed. The HTML
 * has no markup of the author's, no image, and no link but to http, https and mailto. Takes NULL.
 */
void dj_markdown_add_html(dj_markdown_budget *budget, cJSON *object, const char *key);

/* The same for "fix", its explanation, and each of "fixes". */
void dj_markdown_add_to_fixes(dj_markdown_budget *budget, cJSON *holder);

#endif
