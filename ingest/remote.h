/* A source that is a URL: fetched into a bare repository beside the database, and read there. */
#ifndef DJ_INGEST_REMOTE_H
#define DJ_INGEST_REMOTE_H

#include "ingest/tree.h"
#include "ingest/url.h"

/* `*signed_in` says whether the server wanted to know who was asking. */
dejalog_status dj_tree_list_remote(dj_tree *tree, bool *signed_in, const dj_store *store,
                                   const dj_url *url, const dj_ingest_options *options);

/* Deletes what was fetched from there, if anything was. */
void dj_remote_drop_cache(const dj_store *store, dj_slice location);

#endif
