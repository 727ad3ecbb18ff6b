#include "kb/store/export.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "kb/base/file.h"

#include <unistd.h>

static dejalog_status make_files(dj_export_files *files, dj_invocation *call)
{
    dj_store *store = NULL;
    dj_db *db = NULL;
    DJ_TRY(dj_call_open_store(&store, call, DEJALOG_OPEN_READ));
    /* A missing file reads as an empty base, which here would hide a mistyped --db. */
    if (access(dj_store_path(store), F_OK) != 0)
        return dj_fail_errno("%s", dj_store_path(store));
    DJ_TRY(dj_store_read(&db, store));
    *files = dj_export_make(dj_call_arena(call), db);
    return dj_db_end(db, DEJALOG_OK);
}

static dejalog_status export_to(dj_invocation *call, const char *folder)
{
    dj_export_files files = {0};
    size_t written = 0;
    size_t left_out = 0;
    DJ_TRY(make_files(&files, call));
    DJ_EACH (file, &files) {
        if (file->is_private && !dj_call_switch(call, "private")) {
            left_out += file->marks;
            continue;
        }
        const char *path =
            dj_arena_format(dj_call_arena(call), "%s/%s", folder, file->path.ptr).ptr;
        DJ_TRY(dj_file_replace(path, file->text));
        written += file->marks;
    }
    dj_print(stdout, "Wrote %zu mark%s to %s.\n", written, written == 1 ? "" : "s", folder);
    if (left_out)
        dj_print(stdout, "Left out %zu on private repositories: --private writes those too.\n",
                 left_out);
    return DEJALOG_OK;
}

static int run(dj_invocation *call)
{
    const dj_slices *operands = dj_call_operands(call);
    if (operands->count == 0 || operands->items[0].len == 0)
        return dj_call_misuse(call, "name the folder to write to");
    return dj_exit_code(export_to(call, operands->items[0].ptr));
}

static const dj_setting settings[] = {
    {.flag = "private",
     .kind = DJ_SETTING_SWITCH,
     .help = "also write the marks on private repositories"},
    {0},
};

const dj_command dj_export_command = {
    .name = "export",
    .usage = "[--private] FOLDER",
    .summary = "Write what maintainers said to files for git",
    .details =
        "Writes labels, pinned, written and rejected fixes, duplicates, \"not this\", noise\n"
        "and deletions, with who made and undid each and when: a file a repository.\n"
        "\"dejalog ingest --trust FOLDER\" reads them back, into this base or another.",
    .example = "dejalog export kb/marks",
    .settings = {settings},
    .most_operands = 1,
    .run = run,
};
