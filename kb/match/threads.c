/* The stage that finds threads: from the report to candidates, to an order, to matches. */
#include "kb/match/answer.h"

#include "kb/base/date.h"
#include "kb/match/evidence.h"
#include "kb/match/explain.h"
#include "kb/match/mention.h"
#include "kb/match/present.h"
#include "kb/store/frequencies.h"
#include "kb/store/marks.h"
#include "kb/store/terms.h"

enum {
    CANDIDATES = 50
};

static dj_rarity rarity_for(const dj_answer *answer)
{
    bool any_private = false;
    DJ_EACH (repo, &answer->repos)
        any_private |= repo->is_private;
    return dj_rarity_new(dj_frequencies_get(answer->arena, answer->db, false),
                         any_private ? dj_frequencies_get(answer->arena, answer->db, true) : NULL);
}

static dj_thread_key excluded_thread(const dj_answer *answer)
{
    dj_slice name = {0};
    dj_repo repo = {0};
    int64_t number = 0;
    if (dj_thread_id_parse(&name, &number, answer->request->exclude))
        dj_repo_find(&repo, answer->arena, answer->db, name);
    return (dj_thread_key){repo.id, number};
}

static void add_refusals(dj_thread_keys *keys, const dj_answer *answer, dj_slice text, uint64_t key)
{
    dj_marks marks = dj_marks_on_line(answer->arena, answer->db, text, key);
    DJ_EACH (mark, &marks)
        if (mark->kind == DJ_MARK_NOT_THIS)
            *DJ_PUSH(answer->arena, keys) = mark->thread;
}

/* The threads that a maintainer said are not the answer to this report's title or errors. */
static dj_thread_keys refused_threads(const dj_answer *answer)
{
    dj_thread_keys keys = {0};
    if (!answer->has_line_marks)
        return keys;
    if (answer->title.len)
        add_refusals(&keys, answer, answer->title, 0);
    DJ_EACH (error, &answer->log.errors)
        add_refusals(&keys, answer, error->text, error->key);
    return keys;
}

static void add_header(cJSON *json, const dj_scope *scope, const dj_profile *thread,
                       const dj_thread_findings *findings)
{
    dj_json_add_string(json, "kind", "thread");
    dj_json_add_text(json, "id", dj_scope_thread_id(scope, thread->key));
    dj_json_add_text(json, "repo", dj_scope_repo(scope, thread->key.repo_id)->name);
    dj_json_add_int(json, "number", thread->key.number);
    dj_json_add_text(json, "title", findings->title);
    dj_json_add_text_or_null(json, "url", findings->url);
    dj_json_add_text_or_null(json, "state", findings->state);
    dj_json_add_texts(json, "labels", &findings->labels);
    dj_json_add_date(json, "created_at", thread->created_at);
    dj_json_add_date(json, "closed_at", thread->closed_at);
    dj_json_add_int(json, "comments", thread->comments);
}

static dj_slices messages_of(dj_arena *arena, const cJSON *errors, const cJSON *first)
{
    dj_slices messages = {0};
    const cJSON *error = NULL;
    if (first)
        *DJ_PUSH(arena, &messages) = dj_json_get_text(first, "text");
    cJSON_ArrayForEach (error, errors)
        if (error != first)
            *DJ_PUSH(arena, &messages) = dj_json_get_text(error, "text");
    return messages;
}

static void add_match(dj_answer *answer, const dj_scope *scope, const dj_report *report,
                      dj_evidence_finder *finder, const dj_ranked *family)
{
    dj_arena *arena = answer->arena;
    dj_thread_findings own = dj_profile_findings(arena, scope->db, family->original.id);
    dj_thread_findings witness = family->witness.id == family->original.id
                                     ? own
                                     : dj_profile_findings(arena, scope->db, family->witness.id);
    const dj_error_pair *pair = &family->likeness.pairs[family->likeness.best_pair];
    bool needs_errors = dj_pair_is_evidence(pair) || answer->mentions->count;
    const cJSON *errors =
        needs_errors ? dj_json_own(arena, dj_json_parse_own(witness.errors)) : NULL;
    const cJSON *theirs =
        dj_pair_is_evidence(pair) ? cJSON_GetArrayItem(errors, (int)pair->theirs) : NULL;

    dj_found *found = DJ_PUSH(arena, &answer->found);
    *found = (dj_found){.json = cJSON_CreateObject(),
                        .confidence = family->confidence,
                        .level = family->level,
                        .error = theirs ? report->origins[pair->yours].error : NULL,
                        .their_errors = messages_of(arena, errors, theirs),
                        .their_facts = dj_json_own(arena, dj_json_parse_own(own.facts))};
    found->role = found->error ? found->error->role : DJ_ROLE_CAUSE;
    add_header(found->json, scope, &family->original, &own);
    dj_evidence_add(found->json, finder, family, witness.title, errors);

    dj_fix_query query = {.error_key = strtoull(dj_json_get_text(theirs, "key").ptr, NULL, 16),
                          .facts = answer->facts};
    dj_present_add_source(&query, scope, &family->original, own.fixes);
    dj_present_add_relatives(&query, scope, &family->duplicates);
    found->fix = dj_fix_present(found->json, arena, &query);
    dj_present_links(found->json, scope, &family->original, &family->duplicates);
}

void dj_answer_add_threads(dj_answer *answer)
{
    const dj_match_request *request = answer->request;
    if (answer->repos.count == 0)
        return;
    dj_log title;
    dj_report report;
    dj_log_read(&title, answer->arena, answer->title);
    dj_report_make(&report, answer->arena, &title, &answer->log, rarity_for(answer));
    report.at = request->at ? request->at : dj_now();

    dj_scope scope = {answer->arena, answer->db, answer->repos, excluded_thread(answer)};
    dj_slice filter = dj_terms_repo_filter(answer->arena, &answer->repos, &answer->all_repos);
    dj_thread_ids candidates =
        dj_candidates_find(answer->arena, answer->db, &report, filter,
                           DJ_MAX((size_t)CANDIDATES, answer->limit * 3 / 2));
    dj_thread_keys refused = refused_threads(answer);
    dj_ranking ranking = dj_rank(&scope, &report, &candidates, &refused);

    dj_evidence_finder *finder =
        dj_evidence_finder_new(&scope, &report, answer->title, &answer->log);
    for (size_t i = 0; i < DJ_MIN(ranking.count, answer->limit); i++)
        add_match(answer, &scope, &report, finder, ranking.items[i]);
    if (answer->explanation)
        dj_explain_ranking(answer->explanation, &scope, &report, &ranking);
}
