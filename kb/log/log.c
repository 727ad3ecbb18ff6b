#include "kb/log/log.h"

#include "kb/base/hash.h"
#include "kb/base/pattern.h"
#include "kb/base/text.h"

enum {
    LONGEST_MESSAGE = 400,
    MOST_ERRORS = 20,
    MOST_LINES = 20000
};

static void add_error(dj_log *log, dj_arena *arena, const dj_line *line, dj_slice text)
{
    dj_slice signature = dj_mask(arena, text);
    uint64_t key = dj_hash(signature) | 1;
    DJ_EACH (error, &log->errors) {
        if (error->key == key) {
            error->count++;
            return;
        }
    }
    if (log->errors.count < MOST_ERRORS)
        *DJ_PUSH(arena, &log->errors) = (dj_error){.line = line->number,
                                                   .end_line = line->number,
                                                   .text = text,
                                                   .signature = signature,
                                                   .key = key,
                                                   .count = 1};
}

void dj_log_read(dj_log *out, dj_arena *arena, dj_slice text)
{
    static dj_pattern message = DJ_PATTERN(
        "\\w*(?:Error|Exception|error|ERROR|fatal): .+|panicked at .+|Check failed.+|(?<=\\d\\] ).+");
    *out = (dj_log){.text = text};
    dj_slice raw;
    for (uint32_t number = 1; out->lines.count < MOST_LINES && dj_take_line(&raw, &text);
         number++) {
        raw = dj_slice_trim(raw);
        if (!raw.len)
            continue;
        dj_line *line = DJ_PUSH(arena, &out->lines);
        *line = (dj_line){raw, number, DJ_LINE_OUTPUT};
        dj_captures found;
        if (dj_pattern_find(&found, &message, dj_text_head(raw, LONGEST_MESSAGE))) {
            line->kind = DJ_LINE_ERROR;
            add_error(out, arena, line, found.group[0]);
        }
    }
}

const char *dj_role_name(dj_role role)
{
    static const char *const names[] = {"cause", "symptom", "warning", "noise"};
    return names[role];
}
