/* One thread, asked for by its number. */
#include "kb/match/match.h"

#include "kb/match/present.h"

static void add_findings(cJSON *target, const dj_thread_findings *findings)
{
    cJSON *errors = dj_json_parse_own(findings->errors);
    cJSON *error = NULL;
    cJSON_ArrayForEach (error, errors)
        cJSON_DeleteItemFromObjectCaseSensitive(error, "key");
    dj_json_add(target, "errors", errors);
    dj_json_add(target, "facts", dj_json_parse_own(findings->facts));
}

static void add_fixes(cJSON *target, const dj_scope *scope, const dj_profile *thread,
                      const dj_thread_findings *findings, const dj_profiles *duplicates)
{
    dj_fix_query query = {0};
    dj_profile original = dj_family_original(scope, thread);
    dj_present_add_source(&query, scope, thread, findings->fixes);
    if (original.id != thread->id)
        dj_present_add_relatives(&query, scope, &(dj_profiles){&original, 1, 1});
    dj_present_add_relatives(&query, scope, duplicates);
    dj_fix_present(target, scope->arena, &query);
}

dejalog_status dj_describe_thread(cJSON **out, dj_arena *arena, dj_db *db, dj_slice repo_name,
                                  int64_t number, const dj_viewer *viewer)
{
    dj_repos all = dj_repo_list(arena, db, true);
    dj_scope scope = {arena, db, dj_repos_in_view(arena, db, &all, viewer), {0}};
    dj_repo repo = {0};
    dj_profile profile;
    dj_thread thread;
    dj_repo_find(&repo, arena, db, repo_name);
    dj_thread_key key = {repo.id, number};
    if (!dj_scope_has(&scope, key) || !dj_profile_find(&profile, arena, db, key) ||
        !dj_threads_get(&thread, arena, db, key))
        return dj_fail(DEJALOG_NOT_FOUND, "there is no such thread");

    dj_thread_findings findings = dj_profile_findings(arena, db, profile.id);
    dj_profiles duplicates = dj_family_duplicates(&scope, &profile);
    thread.labels = findings.labels;
    *out = dj_json_new_object(arena);
    dj_json_add_text(*out, "repo", repo.name);
    dj_json_add_bool(*out, "private", repo.is_private);
    if (thread.is_snippet)
        dj_json_add_bool(*out, "snippet", true);
    dj_thread_add_json(*out, &thread);
    add_findings(*out, &findings);
    add_fixes(*out, &scope, &profile, &findings, &duplicates);
    dj_present_links(*out, &scope, &profile, &duplicates);
    return DEJALOG_OK;
}
