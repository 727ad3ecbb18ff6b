#include "cli/command.h"

#include <inttypes.h>

static int run(dj_invocation *call)
{
    dj_store *store = NULL;
    int64_t threads = 0;
    dejalog_status status = dj_call_open_store(&store, call, DEJALOG_OPEN_WRITE);
    if (status == DEJALOG_OK)
        status = dj_store_rebuild(&threads, store);
    if (status == DEJALOG_OK)
        printf("Rebuilt %" PRId64 " thread%s.\n", threads, threads == 1 ? "" : "s");
    return dj_exit_code(status);
}

const dj_command dj_rebuild_command = {
    .name = "rebuild",
    .usage = "",
    .summary = "work out errors, fixes and the index anew from the stored threads",
    .details = "Threads, tokens and whatever maintainers said are kept. A server on the same\n"
               "database goes on answering. After an upgrade this happens by itself.",
    .example = "dejalog rebuild --db team.db",
    .run = run,
};
