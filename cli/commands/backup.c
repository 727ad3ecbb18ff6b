#include "cli/command.h"

#include "cli/terminal.h"

static int run(dj_invocation *call)
{
    const dj_slices *operands = dj_call_operands(call);
    if (operands->count == 0 || operands->items[0].len == 0)
        return dj_call_misuse(call, "name the file to write");
    dj_store *store = NULL;
    dejalog_status status = dj_call_open_store(&store, call, DEJALOG_OPEN_READ);
    if (status == DEJALOG_OK)
        status = dj_store_backup(store, operands->items[0].ptr);
    if (status == DEJALOG_OK)
        dj_print(stdout, "Wrote %s.\n", operands->items[0].ptr);
    return dj_exit_code(status);
}

const dj_command dj_backup_command = {
    .name = "backup",
    .usage = "FILE",
    .summary = "Copy the database, while it is in use",
    .details = "The copy is a database of its own, as of one moment: to restore it, name it with\n"
               "--db or move it into place. FILE must not exist.",
    .example = "dejalog backup /var/backups/dejalog-$(date +%F).db",
    .most_operands = 1,
    .run = run,
};
