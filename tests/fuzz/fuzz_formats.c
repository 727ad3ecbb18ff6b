/*
 * The first byte chooses the file's name and standing. A second file follows a form feed, and is
 * the first one's companion. Whatever is found must be within the limits, and sound text.
 */
#include "tests/fuzz/target.h"

#include "ingest/formats/copy.h"
#include "ingest/formats/formats.h"
#include "kb/base/text.h"

static const struct {
    const char *file, *companion;
} names[] = {{"a.txt", "a.md"}, {"a.json", "a-comments.json"}, {"a.md", NULL}, {"a.log", "a.md"}};

static void require(bool truth)
{
    if (!truth)
        abort();
}

static bool is_sound(dj_arena *arena, dj_slice text)
{
    return dj_slice_equal(dj_text_repair(arena, text), text);
}

static bool check_found(void *payload, const dj_found *found)
{
    dj_thread thread = dj_thread_copy(payload, &found->thread);
    require(thread.number >= 0 && thread.number <= DJ_LAST_NUMBER);
    require(thread.repo.len == 0 || dj_repo_name_is_valid(thread.repo));
    require(thread.comments.count <= DJ_MAX_COMMENTS && thread.labels.count <= DJ_MAX_LABELS);
    require(is_sound(payload, thread.title));
    for (int i = DJ_OPENING_POST; i < (int)thread.comments.count; i++) {
        const dj_post *post = dj_thread_post(&thread, i);
        require(is_sound(payload, post->body) && is_sound(payload, post->author));
    }
    return true;
}

static dejalog_status check_word(void *payload, dj_word_kind kind, dj_slice text)
{
    (void)kind;
    require(is_sound(payload, text));
    return DEJALOG_OK;
}

static void check_remark(void *payload, const char *remark)
{
    (void)payload;
    require(*remark != '\0');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    size_t name = data[0] % DJ_COUNT(names);
    dj_slice rest = {(const char *)data + 1, size - 1};
    dj_document file = {.path = dj_slice_of(names[name].file), .fd = -1};
    dj_take_field(&file.bytes, &rest, '\f');
    dj_document companion = {.path = dj_slice_of(names[name].companion), .fd = -1, .bytes = rest};
    dj_arena arena = {0};
    dj_reader reader = {.standing = data[0] / DJ_COUNT(names) % (DJ_FILE_AMONG_CODE + 1),
                        .found = check_found,
                        .word = check_word,
                        .bad_record = check_remark,
                        .note = check_remark,
                        .payload = &arena};
    dj_formats_read(&reader, &file, rest.len && companion.path.len ? &companion : NULL);
    dj_arena_clear(&arena);
    return 0;
}
