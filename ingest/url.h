/* The addresses of git remotes: "https://host/o/n.git", "git@host:o/n", "file:///srv/n". */
#ifndef DJ_INGEST_URL_H
#define DJ_INGEST_URL_H

#include "kb/base/arena.h"

typedef struct {
    dj_slice scheme;         /* "ssh" for the form with no scheme */
    dj_slice user, password; /* still percent-encoded */
    dj_slice host, port;
    dj_slice path; /* with no slash at either end, and no ".git" */
    dj_slice safe; /* the whole address, without anything that could be a secret */
} dj_url;

/* False for a plain path. */
bool dj_url_parse(dj_url *out, dj_arena *arena, dj_slice text);

bool dj_url_is_http(const dj_url *url);
/* With its port if it is a web address, and in any case without "www.". */
dj_slice dj_url_forge_host(const dj_url *url);

#endif
