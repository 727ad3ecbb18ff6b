/* Runs the stages of answer.h in turn, and puts what they found in order. */
#include "kb/match/answer.h"

#include "kb/base/text.h"
#include "kb/index/digest.h"
#include "kb/log/redact.h"
#include "kb/match/explain.h"
#include "kb/match/family.h"
#include "kb/store/feedback.h"
#include "kb/store/marks.h"

enum {
    LONGEST_TITLE = 4096,
    MOST_MISSING_REPOS = 5
};

/* A private repository gets the same note as a missing one. */
static dj_repos chosen_repos(dj_answer *answer)
{
    const dj_match_request *request = answer->request;
    dj_scope in_view = {
        .repos = dj_repos_in_view(answer->arena, answer->db, &answer->all_repos, &request->viewer)};
    dj_scope chosen = {0};
    DJ_EACH (name, &request->repos) {
        dj_repo repo;
        bool found = dj_repo_find(&repo, answer->arena, answer->db, *name) &&
                     dj_scope_repo(&in_view, repo.id);
        if (found && !dj_scope_repo(&chosen, repo.id))
            *DJ_PUSH(answer->arena, &chosen.repos) = repo;
        if (!found && answer->notes.count < MOST_MISSING_REPOS)
            *DJ_PUSH(answer->arena, &answer->notes) =
                dj_arena_format(answer->arena, "There is no repository %.*s here.", DJ_FMT(*name));
    }
    return request->repos.count ? chosen.repos : in_view.repos;
}

static void apply_noise_marks(dj_answer *answer)
{
    DJ_EACH (error, &answer->log.errors) {
        dj_marks marks = dj_marks_on_line(answer->arena, answer->db, error->text, error->key);
        DJ_EACH (mark, &marks)
            error->role = mark->kind == DJ_MARK_NOISE ? DJ_ROLE_NOISE : error->role;
    }
    DJ_EACH (found, &answer->found)
        if (found->error && found->error->role == DJ_ROLE_NOISE)
            found->role = DJ_ROLE_NOISE;
}

/* What is sure and harmless still comes before what is only a guess, but after any real match. */
static int tier_of(const dj_found *found)
{
    if (found->level == DJ_LEVEL_WEAK)
        return 0;
    if (found->role == DJ_ROLE_NOISE)
        return 1;
    return found->level == DJ_LEVEL_LIKELY ? 2 : 3;
}

/* Equal ones keep the order that their stage gave them. */
static int by_merit(const void *left, const void *right)
{
    const dj_found *a = *(const dj_found *const *)left;
    const dj_found *b = *(const dj_found *const *)right;
    if (tier_of(a) != tier_of(b))
        return tier_of(b) - tier_of(a);
    bool a_ruled_out = a->verdict == DJ_VERDICT_RULED_OUT;
    bool b_ruled_out = b->verdict == DJ_VERDICT_RULED_OUT;
    if (a_ruled_out != b_ruled_out) /* both are weak, and one is worth seeing for its reason */
        return b_ruled_out - a_ruled_out;
    if (a->is_known != b->is_known)
        return a->level == DJ_LEVEL_STRONG ? a->is_known - b->is_known : b->is_known - a->is_known;
    if (a->is_known && a->role != b->role)
        return DJ_ORDER(a->role, b->role);
    if (a->verdict != b->verdict && a->level != DJ_LEVEL_WEAK)
        return DJ_ORDER(b->verdict, a->verdict);
    return DJ_ORDER(a, b);
}

static void add_matches(cJSON *json, dj_answer *answer)
{
    DJ_ARRAY(dj_found *) order = {0};
    DJ_EACH (found, &answer->found)
        *DJ_PUSH(answer->arena, &order) = found;
    DJ_SORT(&order, by_merit);
    cJSON *matches = dj_json_add_array(json, "matches");
    for (size_t i = 0; i < order.count; i++) {
        dj_found *found = order.items[i];
        if (i >= answer->limit) {
            cJSON_Delete(found->json);
            continue;
        }
        dj_json_add_real(found->json, "confidence", found->confidence);
        dj_json_add_string(found->json, "level", dj_level_name(found->level));
        dj_json_add_string(found->json, "role", dj_role_name(found->role));
        if (found->is_known) {
            dj_feedback_target target = {.known = dj_json_get_text(found->json, "id")};
            dj_feedback_set_json(found->json, dj_feedback_get(answer->db, target));
        }
        dj_json_add(matches, NULL, found->json);
    }
}

/* Known entries and marks may have changed roles since the log was put in order. */
static void add_errors(cJSON *json, const dj_log *log)
{
    cJSON *errors = dj_json_add_array(json, "errors");
    for (dj_role role = DJ_ROLE_CAUSE; role <= DJ_ROLE_NOISE; role++)
        DJ_EACH (error, &log->errors)
            if (error->role == role)
                dj_error_add_json(errors, error);
}

static cJSON *run_stages(dj_answer *answer)
{
    cJSON *json = dj_json_new_object(answer->arena);
    answer->all_repos = dj_repo_list(answer->arena, answer->db, true);
    answer->repos = chosen_repos(answer);
    answer->has_line_marks = dj_marks_any_on_lines(answer->db);
    answer->explanation = answer->request->explain ? cJSON_CreateObject() : NULL;

    dj_answer_gather_facts(answer);
    dj_answer_add_known(answer);
    if (answer->has_line_marks)
        apply_noise_marks(answer);
    dj_answer_add_threads(answer);
    dj_answer_check(answer);

    add_errors(json, &answer->log);
    dj_json_add(json, "facts", answer->facts);
    add_matches(json, answer);
    if (answer->notes.count)
        dj_json_add_texts(json, "notes", &answer->notes);
    if (answer->explanation) {
        dj_explain_log(answer->explanation, &answer->log);
        dj_json_add(json, "explanation", answer->explanation);
    }
    return json;
}

dejalog_status dj_match(cJSON **out, dj_arena *arena, dj_store *store,
                        const dj_match_request *request)
{
    if (dj_slice_trim(request->log).len == 0 && dj_slice_trim(request->title).len == 0)
        return dj_fail(DEJALOG_INVALID,
                       "there is nothing to match: the log and the title are both blank");
    if (request->log.len > DJ_MAX_LOG)
        return dj_fail(DEJALOG_TOO_LARGE, "the log is larger than the limit of %zu MiB",
                       DJ_MAX_LOG / DJ_MIB);
    dj_answer answer = {
        .arena = arena,
        .request = request,
        .limit =
            request->limit ? DJ_MIN(request->limit, (size_t)DJ_MAX_MATCHES) : DJ_DEFAULT_MATCHES,
        .with_known = request->known == DJ_KNOWN_UNLESS_REPOS ? request->repos.count == 0
                                                              : request->known == DJ_KNOWN_YES,
        .title = dj_text_head(dj_slice_trim(dj_redact(arena, request->title)), LONGEST_TITLE)};
    dj_log_read(&answer.log, arena, dj_redact(arena, request->log));
    DJ_TRY(dj_store_read(&answer.db, store));
    *out = run_stages(&answer);
    return dj_db_end(answer.db, DEJALOG_OK);
}

bool dj_match_is_useful(const cJSON *match)
{
    return !dj_slice_equal(dj_json_get_text(match, "level"), DJ_S("weak")) &&
           !dj_slice_equal(dj_json_get_text(match, "role"), DJ_S("noise"));
}

bool dj_answer_is_useful(const cJSON *answer)
{
    const cJSON *match = NULL;
    cJSON_ArrayForEach (match, dj_json_get(answer, "matches"))
        if (dj_match_is_useful(match))
            return true;
    return false;
}
