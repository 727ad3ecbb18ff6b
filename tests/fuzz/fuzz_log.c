/* Any bytes through the redactor, the reader and the masker, against what their headers promise. */
#include "tests/fuzz/target.h"

#include "kb/base/text.h"
#include "kb/log/log.h"
#include "kb/log/redact.h"

#define REQUIRE(condition) ((condition) ? (void)0 : broken(#condition))

static _Noreturn void broken(const char *promise)
{
    fprintf(stderr, "not so: %s\n", promise);
    abort();
}

static size_t line_ends_in(dj_slice text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++)
        count += text.ptr[i] == '\n';
    return count;
}

static bool is_one_sound_line(dj_arena *arena, dj_slice text)
{
    return line_ends_in(text) == 0 && dj_text_repair(arena, text).ptr == text.ptr;
}

static void check_error(dj_arena *arena, const dj_error *error, size_t lines)
{
    REQUIRE(error->line >= 1 && error->line <= error->end_line && error->end_line <= lines);
    REQUIRE(error->key && error->count && error->text.len && error->signature.len);
    REQUIRE(is_one_sound_line(arena, error->text) && is_one_sound_line(arena, error->signature));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    dj_arena arena = {0};
    dj_slice sent = {(const char *)data, size};
    dj_slice text = dj_redact(&arena, sent);
    REQUIRE(line_ends_in(text) == line_ends_in(sent));
    REQUIRE(dj_slice_equal(dj_redact(&arena, text), text));

    dj_log log;
    dj_log_read(&log, &arena, text);
    DJ_EACH (line, &log.lines) {
        REQUIRE(line->text.len && is_one_sound_line(&arena, line->text));
        dj_slice masked = dj_mask(&arena, line->text);
        REQUIRE(dj_slice_equal(dj_mask(&arena, masked), masked));
    }
    DJ_EACH (error, &log.errors)
        check_error(&arena, error, line_ends_in(text) + 1);
    DJ_EACH (stack, &log.stacks) {
        DJ_EACH (frame, stack)
            REQUIRE(is_one_sound_line(&arena, frame->function) &&
                    is_one_sound_line(&arena, frame->file));
    }
    dj_arena_clear(&arena);
    return 0;
}
