/* Syncing and ingesting with a word to the user, for `sync` and for `bot`. */
#ifndef DJ_CLI_SYNCING_H
#define DJ_CLI_SYNCING_H

#include "cli/command.h"

/* Reads OWNER/NAME, or its address on github.com. `*out` is a C string too. */
bool dj_repo_operand(dj_slice *out, dj_arena *arena, dj_slice operand);
/* Where a repository is synced to when no folder is named. */
const char *dj_default_sync_folder(dj_arena *arena, dj_slice repo);

/* Each reports to `report`. The first needs dj_forge_settings in the command. */
dejalog_status dj_call_sync(dj_invocation *call, dj_store *store, dj_slice repo, const char *folder,
                            bool full, FILE *report);
dejalog_status dj_ingest_synced(dj_store *store, const char *folder, FILE *report);

#endif
