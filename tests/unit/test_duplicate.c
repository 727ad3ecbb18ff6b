#include "tests/unit/check.h"

#include "kb/base/date.h"
#include "kb/thread/duplicate.h"

enum {
    SAID_AT = 1700000000
};

typedef struct {
    const char *association, *state, *comment, *original;
} link_case;

static const link_case cases[] = {
    {"MEMBER", "open", "Duplicate of #5", "#5"},
    {"MEMBER", "closed", "Closing as a dupe of https://forge.example/acme/tool/issues/5.", "#5"},
    {"MEMBER", "closed",
     "dup of [this one](https://forge.example/acme/tool/issues/5#issuecomment-1)", "#5"},
    {"MEMBER", "closed", "duplicated with other/place#8", "other/place#8"},
    {"MEMBER", "closed", "Closing in favour of #5, which has the logs.", "#5"},
    {"MEMBER", "closed", "I can't reproduce it. Duplicate of GH-5", "#5"},
    {"MEMBER", "closed", "This is not a duplicate of #5", "#0"},
    {"MEMBER", "closed", "I don't think this is a dup of #5", "#0"},
    {"MEMBER", "closed", "#7 is a duplicate of #5", "#0"},
    {"MEMBER", "closed", "> Duplicate of #5\n\nNo, the stack differs.", "#0"},
    {"MEMBER", "closed", "```\nduplicate #5 in table\n```", "#0"},
    {"MEMBER", "closed", "Duplicate of #40", "#0"},
    {"MEMBER", "open", "Possibly a duplicate of #5", "#0"},
    {"MEMBER", "closed", "Possibly a duplicate of #5", "#5"},
    {"NONE", "open", "Duplicate of #5", "#0"},
    {"NONE", "closed", "Duplicate of #5", "#5"},
    {"", "", "Will close this as a duplicate of #5", "#5"},
    {"", "", "Duplicate of #5?", "#0"},
};

static dj_thread thread_in(const char *state)
{
    return (dj_thread){.number = 40,
                       .state = dj_slice_of(state),
                       .closed_at = strcmp(state, "closed") == 0 ? SAID_AT + DJ_HOUR : 0,
                       .opening.url = DJ_S("https://forge.example/acme/tool/issues/40")};
}

static void say(dj_thread *thread, dj_arena *arena, const char *association, const char *body)
{
    *DJ_PUSH(arena, &thread->comments) = (dj_post){
        .association = dj_slice_of(association), .created_at = SAID_AT, .body = dj_slice_of(body)};
}

static void one_comment_links_or_does_not(void **state)
{
    for (size_t i = 0; i < DJ_COUNT(cases); i++) {
        dj_thread thread = thread_in(cases[i].state);
        say(&thread, *state, cases[i].association, cases[i].comment);
        dj_original original = dj_thread_original(&thread);
        dj_slice id = dj_thread_id(*state, original.repo, original.number);
        if (strcmp(id.ptr, cases[i].original) != 0)
            fail_msg("\"%s\" gave %s, not %s", cases[i].comment, id.ptr, cases[i].original);
    }
}

static void a_maintainer_takes_a_link_back_and_a_stranger_does_not(void **state)
{
    dj_thread thread = thread_in("closed");
    say(&thread, *state, "MEMBER", "Duplicate of #5");
    say(&thread, *state, "NONE", "This is not a duplicate of #5!");
    assert_int_equal(dj_thread_original(&thread).number, 5);
    say(&thread, *state, "OWNER", "You are right, not a duplicate of #5.");
    assert_int_equal(dj_thread_original(&thread).number, 0);
}

static void a_closing_long_after_a_strangers_word_is_for_another_reason(void **state)
{
    dj_thread thread = thread_in("closed");
    thread.closed_at = SAID_AT + 200 * DJ_DAY;
    say(&thread, *state, "NONE", "Duplicate of #5");
    say(&thread, *state, "MEMBER", "Looking into it.");
    say(&thread, *state, "MEMBER", "Fixed in 2.0.");
    assert_int_equal(dj_thread_original(&thread).number, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        arena_test(one_comment_links_or_does_not),
        arena_test(a_maintainer_takes_a_link_back_and_a_stranger_does_not),
        arena_test(a_closing_long_after_a_strangers_word_is_for_another_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
