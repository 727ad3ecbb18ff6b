#include "kb/store/rulings.h"

static bool rules_on_fix(const dj_mark *mark)
{
    return mark->kind == DJ_MARK_PIN_FIX || mark->kind == DJ_MARK_WRITE_FIX ||
           mark->kind == DJ_MARK_REJECT_FIX;
}

bool dj_marks_rule_on_fix(const dj_marks *marks)
{
    DJ_EACH (mark, marks)
        if (rules_on_fix(mark))
            return true;
    return false;
}

static bool find_post(dj_ruling *ruling, dj_arena *arena, const dj_thread *thread, dj_slice key)
{
    for (int i = DJ_OPENING_POST; i < (int)thread->comments.count; i++) {
        if (dj_slice_equal(dj_post_key(arena, dj_thread_post(thread, i)), key)) {
            ruling->position = i;
            ruling->post = *dj_thread_post(thread, i);
            return true;
        }
    }
    return false;
}

void dj_rulings_add(dj_fix_source *source, dj_arena *arena, const dj_marks *marks,
                    const dj_thread *thread)
{
    DJ_EACH (mark, marks) {
        dj_ruling ruling = {.kind =
                                mark->kind == DJ_MARK_PIN_FIX ? DJ_RULING_PIN : DJ_RULING_REJECT,
                            .by = mark->by,
                            .at = mark->at};
        if (mark->kind == DJ_MARK_WRITE_FIX) {
            ruling.kind = DJ_RULING_WRITE;
            ruling.text = mark->value;
        }
        if (rules_on_fix(mark) &&
            (ruling.text.len || find_post(&ruling, arena, thread, mark->value)))
            *DJ_PUSH(arena, &source->rulings) = ruling;
    }
}
