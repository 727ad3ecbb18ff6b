#include "kb/rank/level.h"

const char *dj_level_name(dj_level level)
{
    static const char *const names[] = {"weak", "likely", "strong"};
    return names[level];
}

dj_level dj_level_of(const dj_report *report, const dj_likeness *likeness,
                     const size_t sharers[DJ_REPORT_ERRORS])
{
    const dj_error_pair *pair = &likeness->pairs[likeness->best_pair];
    bool telling = pair->likeness > 0 && !report->record.errors.items[pair->yours].generic;
    if (telling && pair->likeness >= 0.85F && pair->mass >= 1 && sharers[pair->yours] <= 4)
        return DJ_LEVEL_STRONG;
    if (report->kind == DJ_REPORT_STACK && likeness->signals.stack >= 0.85F)
        return DJ_LEVEL_STRONG;
    if ((telling && pair->likeness >= 0.65F && pair->mass >= 0.7F) ||
        likeness->signals.title_title > 0.85F)
        return DJ_LEVEL_LIKELY;
    return DJ_LEVEL_WEAK;
}
