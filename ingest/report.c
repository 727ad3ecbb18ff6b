#include "ingest/report.h"

#include "kb/log/redact.h"

#include <stdarg.h>

enum {
    LONGEST_NOTE = 2048
};

static dj_slice shown_path(dj_arena *arena, const dj_report *report, dj_slice path)
{
    return dj_redact(arena, dj_arena_format(arena, "%.*s%.*s", DJ_FMT(report->root), DJ_FMT(path)));
}

void dj_report_put(dj_report *report, dj_put_outcome outcome)
{
    if (outcome == DJ_PUT_ADDED)
        report->counts->added++;
    else if (outcome == DJ_PUT_UPDATED)
        report->counts->updated++;
    else
        report->counts->unchanged++;
}

void dj_report_skip(dj_report *report, dj_slice path, const char *reason)
{
    report->counts->skipped++;
    if (!report->listener.skip)
        return;
    dj_arena scratch = {0};
    dj_slice kept = dj_arena_copy(&scratch, dj_slice_of(reason));
    report->listener.skip(report->listener.payload, shown_path(&scratch, report, path),
                          dj_redact(&scratch, kept));
    dj_arena_clear(&scratch);
}

void dj_report_ignore(dj_report *report, dj_slice path)
{
    report->counts->ignored++;
    if (!report->listener.ignore)
        return;
    dj_arena scratch = {0};
    report->listener.ignore(report->listener.payload, shown_path(&scratch, report, path));
    dj_arena_clear(&scratch);
}

void dj_report_note(dj_report *report, const char *format, ...)
{
    if (!report->listener.note)
        return;
    char note[LONGEST_NOTE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    dj_arena scratch = {0};
    report->listener.note(report->listener.payload, dj_redact(&scratch, dj_slice_of(note)));
    dj_arena_clear(&scratch);
}

void dj_report_progress(dj_report *report, size_t files_done, size_t files)
{
    if (report->listener.progress)
        report->listener.progress(report->listener.payload, files_done, files, report->counts);
}

dejalog_status dj_report_go_on(const dj_report *report)
{
    if (report->listener.stop && atomic_load(report->listener.stop))
        return dj_fail(DEJALOG_BUSY, "the ingest was stopped; the next one finishes it");
    return DEJALOG_OK;
}
