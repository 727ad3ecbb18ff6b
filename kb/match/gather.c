#include "kb/env/facts.h"
#include "kb/match/mention.h"

void dj_answer_gather_facts(dj_answer *answer)
{
    cJSON *probe = NULL;
    const cJSON *logged = dj_facts_read(&probe, answer->arena, answer->log.text);
    /* Probe output that came in the paste is nearer to the log than the request's. */
    if (!probe && answer->request->facts)
        probe = dj_facts_clean(answer->arena, answer->request->facts);
    dj_slices disagreements = {0};
    answer->facts =
        cJSON_Duplicate(dj_facts_merge(&disagreements, answer->arena, logged, probe), true);

    bool on_login_node = dj_slice_equal(dj_json_get_text(probe, "slurm"), DJ_S("login"));
    if (on_login_node || (dj_json_get(logged, "gpus") && dj_facts_show_no_gpu(probe))) {
        dj_answer_set_probe_aside(answer);
        return;
    }
    DJ_EACH (note, &disagreements)
        *DJ_PUSH(answer->arena, &answer->notes) = *note;
}

void dj_answer_set_probe_aside(dj_answer *answer)
{
    bool on_login_node = dj_slice_equal(dj_json_get_text(answer->facts, "slurm"), DJ_S("login"));
    *DJ_PUSH(answer->arena, &answer->notes) =
        on_login_node ? DJ_S("The probe ran on a cluster's login node, and jobs run elsewhere, so "
                             "its facts are not used.")
                      : DJ_S("The log used a GPU and the probed machine has none, so the probe's "
                             "facts are another machine's and are not used.");
    dj_facts_drop_probed(answer->facts);
    dj_json_add_bool(answer->facts, DJ_PROBED_ELSEWHERE, true);
}
