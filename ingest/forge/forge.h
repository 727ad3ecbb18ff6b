/*
 * A client of GitHub's REST API, and of Gitea's likeness of it. It signs in, follows redirects and
 * pages, keeps to rate limits, and sends nothing to any origin but the configured one.
 */
#ifndef DJ_FORGE_FORGE_H
#define DJ_FORGE_FORGE_H

#include "kb/base/json.h"

/* The strings are C strings that outlive the client; those not set are NULL. */
typedef struct {
    const char *api; /* "https://api.github.com"; one that ends in "/api/v1" is Gitea's */
    const char *token;
    const char *app_id, *app_key; /* a GitHub App and its key, as PEM; they beat `token` */
    int64_t timeout;              /* seconds that one request may take */
    int64_t retry_wait;           /* seconds before a second try; each later wait is doubled */
    int64_t write_interval;       /* seconds between writes */
    int64_t longest_wait;         /* seconds that a rate limit is waited out for */
} dj_forge_options;

static inline bool dj_forge_has_credentials(const dj_forge_options *options)
{
    return options->token || options->app_key;
}

#endif
