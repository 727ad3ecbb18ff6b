#include "kb/env/schema.h"
#include "kb/match/mention.h"

/* The one command that would tell most about the causes that are still open; or none. */
static dj_slice command_for(const dj_answer *answer, const dj_entry *entry,
                            const dj_findings *findings)
{
    bool has_checks = false;
    bool lacked_a_fact = false;
    unsigned shown_by = DJ_SHOWN_BY_ALL;
    DJ_EACH (finding, findings) {
        has_checks |= finding->cause->rules.count > 0;
        lacked_a_fact |= finding->lacked_a_fact;
        shown_by &= ~finding->not_shown_by;
    }
    if (has_checks && dj_json_get_bool(answer->facts, DJ_PROBED_ELSEWHERE))
        return DJ_S("srun --gres=gpu:1 dejalog probe");
    /* Only a whole probe says whether this is a cluster; facts written by hand may lack much. */
    if (!lacked_a_fact || dj_json_get(answer->facts, "slurm"))
        return entry->settle;

    if ((shown_by & DJ_SHOWN_BY_SMI) && !dj_json_get(answer->facts, "gpus"))
        return DJ_S("nvidia-smi");
    if ((shown_by & DJ_SHOWN_BY_COLLECT_ENV) && !dj_json_get(answer->facts, "glibc") &&
        dj_slice_equal(dj_json_get_text(answer->facts, "framework"), DJ_S("torch")))
        return DJ_S("python -m torch.utils.collect_env");
    return DJ_S("dejalog probe");
}

static void add_reason(cJSON *reasons, dj_slice reason)
{
    for (const cJSON *given = reasons->child; given; given = given->next)
        if (dj_slice_equal(dj_json_text(given), reason))
            return;
    dj_json_add_text(reasons, NULL, reason);
}

cJSON *dj_found_set_environment(dj_found *found, const dj_answer *answer, const dj_entry *entry,
                                const dj_findings *findings)
{
    dj_truth verdict = dj_findings_verdict(findings);
    cJSON *environment = dj_json_add_object(found->json, "environment");
    dj_json_add_string(environment, "verdict", dj_verdict_name(verdict));
    cJSON *reasons = dj_json_add_array(environment, "reasons");
    cJSON *causes = findings->count ? dj_json_add_array(environment, "causes") : NULL;
    DJ_EACH (finding, findings) {
        cJSON *cause = dj_json_add_object(causes, NULL);
        dj_slice title = finding->cause->title.len ? finding->cause->title : entry->title;
        dj_json_add_text(cause, "title", title);
        dj_json_add_string(cause, "verdict", dj_verdict_name(finding->holds));
        if (finding->holds == DJ_UNKNOWN)
            continue;
        dj_json_add_text(cause, "reason", finding->reason);
        if (finding->holds == verdict)
            add_reason(reasons, finding->reason);
        else if (verdict == DJ_UNKNOWN)
            add_reason(reasons, dj_arena_format(answer->arena, "Not \"%.*s\": %.*s", DJ_FMT(title),
                                                DJ_FMT(finding->reason)));
    }
    dj_slice command = {0};
    if (verdict == DJ_UNKNOWN && findings->count)
        command = command_for(answer, entry, findings);
    if (command.len)
        dj_json_add_text(environment, "command", command);
    found->verdict = (dj_verdict)verdict;
    if (verdict == DJ_NO)
        found->level = DJ_LEVEL_WEAK;
    return environment;
}

/* A known error that both the thread and the report show. */
typedef struct {
    const dj_mention *mention;
    dj_findings findings; /* ours, on the causes that the thread's own facts leave standing */
} shared_entry;

static shared_entry share(const dj_mention *ours, const dj_scene *theirs)
{
    dj_findings their_findings = dj_entry_judge(ours->entry, theirs);
    dj_findings our_findings = dj_entry_judge(ours->entry, &ours->scene);
    shared_entry shared = {.mention = ours};
    DJ_EACH (finding, &our_findings)
        DJ_EACH (their, &their_findings)
            if (their->cause == finding->cause && their->holds != DJ_NO)
                *DJ_PUSH(theirs->arena, &shared.findings) = *finding;
    return shared;
}

/* A cause before a symptom, and of two causes the one that holds. */
static bool is_better(const shared_entry *a, const shared_entry *b)
{
    if (!b->mention || a->mention->entry->role != b->mention->entry->role)
        return !b->mention || a->mention->entry->role < b->mention->entry->role;
    return dj_findings_verdict(&a->findings) == DJ_YES &&
           dj_findings_verdict(&b->findings) != DJ_YES;
}

/*
 * The entry of the thread's error that matched. Its other errors count once that one has an entry,
 * if they say it more fully, or if they show what the report is mainly about.
 */
static shared_entry entry_for(const dj_answer *answer, const dj_found *thread)
{
    shared_entry best = {0};
    uint64_t main_error = answer->log.errors.count ? answer->log.errors.items[0].key : 0;
    DJ_EACH (message, &thread->their_errors) {
        bool counts = best.mention || dj_slice_has(*message, thread->their_errors.items[0]);
        dj_hits hits = dj_answer_search_known(answer, *message);
        DJ_EACH (hit, &hits) {
            const dj_mention *ours = dj_mentions_find(answer->mentions, hit->entry);
            if (!ours || hit->entry->is_generic || !(counts || ours->error_key == main_error))
                continue;
            dj_scene theirs = dj_scene_at(answer->arena, thread->their_facts, *message, hit->text);
            shared_entry shared = share(ours, &theirs);
            if (is_better(&shared, &best))
                best = shared;
        }
    }
    return best;
}

/* A verdict confirms a cause and not the thread's advice, which stays in "fixes". */
static void lead_with(dj_found *thread, dj_arena *arena, const dj_cause *cause)
{
    cJSON *fixes = dj_json_get(thread->json, "fixes");
    dj_json_set(thread->json, "fix", dj_cause_fix_json(arena, cause));
    if (fixes)
        cJSON_InsertItemInArray(fixes, 0, dj_cause_fix_json(arena, cause));
    thread->fix = cause->fix_confirmed ? DJ_FIX_CONFIRMED : DJ_FIX_SUGGESTED;
}

static void link_to_entry(dj_found *thread, const dj_answer *answer, const dj_mention *mention)
{
    dj_slice id = dj_known_id(answer->arena, mention->entry, mention->repo);
    DJ_EACH (found, &answer->found)
        if (found->is_known && dj_slice_equal(dj_json_get_text(found->json, "id"), id))
            dj_json_add_text(thread->json, "known", id);
}

void dj_answer_check(dj_answer *answer)
{
    DJ_EACH (thread, &answer->found) {
        if (thread->is_known)
            continue;
        shared_entry shared =
            answer->mentions->count ? entry_for(answer, thread) : (shared_entry){0};
        cJSON *environment = dj_found_set_environment(
            thread, answer, shared.mention ? shared.mention->entry : NULL, &shared.findings);
        if (thread->their_facts && thread->their_facts->child)
            dj_json_add(environment, "reporter", cJSON_Duplicate(thread->their_facts, true));
        if (!shared.findings.count)
            continue;
        link_to_entry(thread, answer, shared.mention);
        if (thread->verdict == DJ_VERDICT_CONFIRMED)
            lead_with(thread, answer->arena, shared.findings.items[0].cause);
    }
}
