#include "kb/match/doctor.h"

#include "kb/env/facts.h"
#include "kb/match/mention.h"
#include "kb/store/entries.h"

static bool is_listed(const cJSON *problems, dj_slice reason)
{
    for (const cJSON *problem = problems->child; problem; problem = problem->next)
        if (dj_slice_equal(dj_json_get_text(problem, "reason"), reason))
            return true;
    return false;
}

static void add_faults(cJSON *problems, dj_arena *arena, dj_db *db, const cJSON *facts)
{
    const dj_catalog *catalogs[] = {dj_entries_catalog(arena, db), dj_catalog_built_in()};
    for (size_t c = 0; c < DJ_COUNT(catalogs); c++) {
        for (size_t i = 0; i < catalogs[c]->count; i++) {
            const dj_entry *entry = &catalogs[c]->entries[i];
            dj_findings faults =
                dj_entry_faults(entry, &(dj_scene){.arena = arena, .facts = facts});
            DJ_EACH (fault, &faults) {
                dj_repo repo = {0};
                if (is_listed(problems, fault->reason) ||
                    (entry->repo_id && !dj_repo_get(&repo, arena, db, entry->repo_id)))
                    continue;
                cJSON *problem = dj_json_add_object(problems, NULL);
                dj_known_add_names(problem, arena, entry, repo.name);
                dj_json_add_text(problem, "reason", fault->reason);
                dj_json_add(problem, "fix", dj_cause_fix_json(arena, fault->cause));
            }
        }
    }
}

/* A driver that does not answer is a problem even if no entry knows its code. */
static void add_silent_driver(cJSON *problems, dj_arena *arena, const cJSON *facts)
{
    static const char *const libraries[][3] = {{"nvml", "nvml_error", "NVML"},
                                               {"cuda_driver", "cuda_error", "CUDA"}};
    for (size_t i = 0; i < DJ_COUNT(libraries) && !dj_facts_show_no_gpu(facts); i++) {
        dj_slice state = dj_json_get_text(facts, libraries[i][0]);
        int code = (int)dj_json_get_int(facts, libraries[i][1]);
        bool is_stuck =
            dj_slice_equal(state, DJ_S("hung")) || dj_slice_equal(state, DJ_S("crashed"));
        if (!is_stuck && (!code || problems->child))
            continue;
        cJSON *problem = dj_json_add_object(problems, NULL);
        dj_json_add_string(problem, "title", "The NVIDIA driver does not answer properly");
        dj_json_add_text(
            problem, "reason",
            is_stuck ? dj_arena_format(arena, "%s %.*s when it was asked for the GPUs.",
                                       libraries[i][2], DJ_FMT(state))
                     : dj_arena_format(arena, "%s fails with error %d.", libraries[i][2], code));
        dj_cause advice = {
            .fix = DJ_S("Look for NVRM and Xid lines in the kernel's log, and reboot.")};
        *DJ_PUSH(arena, &advice.commands) = DJ_S("sudo dmesg | grep -e NVRM -e Xid");
        dj_json_add(problem, "fix", dj_cause_fix_json(arena, &advice));
    }
}

cJSON *dj_doctor(dj_arena *arena, dj_db *db, const cJSON *probe)
{
    static const char *const frameworks[] = {"torch", "tensorflow", "jax"};
    cJSON *report = dj_json_new_object(arena);
    cJSON *problems = dj_json_add_array(report, "problems");
    cJSON *notes = dj_json_add_array(report, "notes");
    const cJSON *clean = dj_facts_clean(arena, probe);
    const cJSON *facts = dj_facts_merge(NULL, arena, NULL, clean);
    dj_json_add(report, "facts", cJSON_Duplicate(facts, true));

    add_faults(problems, arena, db, facts);
    /* Each framework has a build of its own, so each is checked as if it had just failed. */
    for (size_t i = 0; i < DJ_COUNT(frameworks); i++) {
        cJSON *in_use = dj_json_new_object(arena);
        dj_json_add_string(in_use, "framework", frameworks[i]);
        if (dj_json_get(dj_json_get(clean, "frameworks"), frameworks[i]) ||
            dj_json_get(dj_json_get(clean, "builds"), frameworks[i]))
            add_faults(problems, arena, db, dj_facts_merge(NULL, arena, in_use, clean));
    }
    add_silent_driver(problems, arena, facts);

    if (dj_slice_equal(dj_json_get_text(facts, "slurm"), DJ_S("login")))
        dj_json_add_string(notes, NULL,
                           "This is a cluster's login node. To check a GPU node: "
                           "srun --gres=gpu:1 dejalog doctor");
    else if (dj_facts_show_no_gpu(facts))
        dj_json_add_string(notes, NULL, "This machine has no GPU.");
    return report;
}
