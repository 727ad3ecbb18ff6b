#include "kb/match/present.h"

#include "kb/store/feedback.h"
#include "kb/store/rulings.h"

enum {
    MOST_SOURCES = 6
};

void dj_present_add_source(dj_fix_query *query, const dj_scope *scope, const dj_profile *thread,
                           dj_slice fixes)
{
    dj_fix_source *source = DJ_PUSH(scope->arena, &query->sources);
    source->id = dj_scope_thread_id(scope, thread->key);
    source->found = dj_json_own(scope->arena, dj_json_parse_own(fixes));
    dj_marks marks = dj_marks_of(scope->arena, scope->db, thread->key);
    dj_thread whole;
    if (dj_marks_rule_on_fix(&marks) &&
        dj_threads_get(&whole, scope->arena, scope->db, thread->key))
        dj_rulings_add(source, scope->arena, &marks, &whole);
}

void dj_present_add_relatives(dj_fix_query *query, const dj_scope *scope,
                              const dj_profiles *relatives)
{
    for (dj_fix_status fix = DJ_FIX_CONFIRMED; fix != DJ_FIX_NONE; fix--)
        DJ_EACH (relative, relatives)
            if (relative->fix == fix && query->sources.count < MOST_SOURCES)
                dj_present_add_source(
                    query, scope, relative,
                    dj_profile_findings(scope->arena, scope->db, relative->id).fixes);
}

void dj_present_links(cJSON *target, const dj_scope *scope, const dj_profile *thread,
                      const dj_profiles *duplicates)
{
    cJSON *list = dj_json_add_array(target, "duplicates");
    DJ_EACH (duplicate, duplicates)
        dj_json_add_text(list, NULL, dj_scope_thread_id(scope, duplicate->key));
    dj_slice original = dj_family_named_original(scope, thread);
    if (original.len)
        dj_json_add_text(target, "duplicate_of", original);
    dj_feedback_set_json(target,
                         dj_feedback_get(scope->db, (dj_feedback_target){.thread = thread->key}));
}
