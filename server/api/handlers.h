/* The handlers of the route table, a file a resource. docs/api.md says what each does. */
#ifndef DJ_SERVER_API_HANDLERS_H
#define DJ_SERVER_API_HANDLERS_H

#include "server/routes.h"

/* match.c */
dj_handler dj_api_match, dj_api_redact;

/* issues.c */
dj_handler dj_api_put_issues, dj_api_get_issue;

/* status.c */
dj_handler dj_api_health;

/* files.c */
dj_handler dj_api_page, dj_api_description, dj_api_download_probe;
/* Whether web/public has the file that a request's path names. */
bool dj_page_exists(dj_slice path);

#endif
