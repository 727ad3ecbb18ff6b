#include "cli/report.h"

#include "cli/probe_child.h"
#include "cli/terminal.h"
#include "kb/base/file.h"
#include "kb/base/text.h"

#include <unistd.h>

const dj_setting dj_report_settings[] = {
    {.flag = "title",
     .value_name = "TEXT",
     .help = "the report's title; with no FILE, the whole report"},
    {.flag = "repo",
     .kind = DJ_SETTING_LIST,
     .value_name = "OWNER/NAME",
     .help = "look only in this repository's threads; may be repeated"},
    {.flag = "limit",
     .kind = DJ_SETTING_NUMBER,
     .value_name = "N",
     .fallback = "10",
     .least = 1,
     .most = DJ_MAX_MATCHES,
     .help = "at most so many matches"},
    {.flag = "probe", .kind = DJ_SETTING_SWITCH, .help = "check the matches against this machine"},
    {.flag = "facts",
     .value_name = "FILE",
     .help = "or against another's, from `dejalog probe --json`"},
    {.flag = "json", .kind = DJ_SETTING_SWITCH, .help = "print what the API returns"},
    {0}};

static dejalog_status read_text(dj_slice *out, dj_arena *arena, const char *path)
{
    bool from_input = strcmp(path, "-") == 0;
    const char *name = from_input ? "standard input" : path;
    if (from_input && isatty(STDIN_FILENO))
        dj_print(stderr, "Paste the log, then press Ctrl+D on a line of its own.\n");
    DJ_TRY(from_input ? dj_file_read_fd(out, arena, STDIN_FILENO, name, DJ_MAX_LOG)
                      : dj_file_read(out, arena, path, DJ_MAX_LOG));
    if (dj_text_decode(out, arena, *out) != DEJALOG_OK)
        return dj_fail(DEJALOG_INVALID, "%s: %s", name, dejalog_status_message());
    return DEJALOG_OK;
}

static dejalog_status read_files(dj_slice *out, dj_arena *arena, const dj_slices *paths)
{
    dejalog_status status = DEJALOG_OK;
    dj_buf log = dj_buf_new(DJ_MAX_LOG);
    for (size_t i = 0; i < paths->count && status == DEJALOG_OK; i++) {
        dj_arena scratch = {0};
        dj_slice text = {0};
        status = read_text(&text, &scratch, paths->items[i].ptr);
        if (status == DEJALOG_OK && log.len && log.ptr[log.len - 1] != '\n')
            dj_buf_add_char(&log, '\n');
        if (status == DEJALOG_OK)
            dj_buf_add(&log, text);
        if (log.overflowed)
            status = dj_fail(DEJALOG_TOO_LARGE, "together the files pass the limit of %zu MiB",
                             DJ_MAX_LOG / DJ_MIB);
        dj_arena_clear(&scratch);
    }
    *out = dj_buf_finish(&log, arena);
    return status;
}

static dejalog_status read_log(dj_slice *out, dj_invocation *call)
{
    const dj_slices *paths = dj_call_operands(call);
    const char *only = paths->count ? paths->items[0].ptr : "-";
    bool titled = dj_call_text(call, "title") != NULL;
    if (paths->count > 1)
        return read_files(out, dj_call_arena(call), paths);
    if (paths->count == 0 && titled && isatty(STDIN_FILENO))
        return DEJALOG_OK;
    DJ_TRY(read_text(out, dj_call_arena(call), only));
    if (!titled && dj_slice_trim(*out).len == 0)
        return dj_fail(DEJALOG_INVALID, "%s is empty", paths->count ? only : "standard input");
    return DEJALOG_OK;
}

static dejalog_status read_facts(cJSON **out, dj_invocation *call)
{
    const char *path = dj_call_text(call, "facts");
    if (!dj_call_switch(call, "probe"))
        return path ? dj_probe_read_file(out, dj_call_arena(call), path) : DEJALOG_OK;
    if (path)
        return dj_fail(DEJALOG_INVALID, "give --probe or --facts, not both");
    return dj_probe_run(out, dj_call_arena(call));
}

dejalog_status dj_report_read(dj_match_request *out, dj_invocation *call)
{
    cJSON *facts = NULL;
    *out = (dj_match_request){.title = dj_slice_of(dj_call_text(call, "title")),
                              .repos = *dj_call_list(call, "repo"),
                              .limit = (size_t)dj_call_number(call, "limit"),
                              .viewer.all_private = true};
    DJ_EACH (repo, &out->repos)
        if (!dj_repo_name_is_valid(*repo))
            return dj_fail(DEJALOG_INVALID, "--repo must be OWNER/NAME, not \"%s\"", repo->ptr);
    DJ_TRY(read_log(&out->log, call));
    DJ_TRY(read_facts(&facts, call));
    out->facts = facts;
    return DEJALOG_OK;
}

dejalog_status dj_report_match(cJSON **answer, dj_invocation *call, const dj_match_request *request)
{
    dj_store *store = NULL;
    DJ_TRY(dj_call_open_store(&store, call, DEJALOG_OPEN_READ));
    return dj_match(answer, dj_call_arena(call), store, request);
}
