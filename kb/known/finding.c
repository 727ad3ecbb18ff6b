#include "kb/known/finding.h"

static dj_finding judge_for_gpu(const dj_cause *cause, dj_scene scene, bool only_faults)
{
    DJ_EACH (rule, &cause->rules) {
        /* Only a fact that could confirm the cause is worth asking the user for. */
        dj_scene aside = scene;
        if ((only_faults && rule->kind != DJ_RULE_FAULT) ||
            dj_condition_test(rule->kind == DJ_RULE_RULES_OUT ? &aside : &scene, rule->condition) !=
                DJ_YES)
            continue;
        return (dj_finding){.cause = cause,
                            .holds = rule->kind == DJ_RULE_RULES_OUT ? DJ_NO : DJ_YES,
                            .reason = dj_condition_fill(&scene, rule->reason)};
    }
    return (dj_finding){
        .cause = cause, .lacked_a_fact = scene.lacked_a_fact, .not_shown_by = scene.not_shown_by};
}

static dj_finding judge(const dj_cause *cause, dj_scene scene, bool only_faults)
{
    const cJSON *gpus = dj_json_get(scene.facts, "gpus");
    dj_finding best = {0};
    cJSON_ArrayForEach (scene.gpu, gpus) {
        if (cJSON_IsFalse(dj_json_get(scene.gpu, "visible")))
            continue;
        dj_finding finding = judge_for_gpu(cause, scene, only_faults);
        if (!best.cause || finding.holds > best.holds)
            best = finding;
    }
    return best.cause ? best : judge_for_gpu(cause, scene, only_faults);
}

dj_findings dj_entry_judge(const dj_entry *entry, const dj_scene *scene)
{
    dj_findings findings = {0};
    DJ_EACH (cause, &entry->causes) {
        dj_finding finding = judge(cause, *scene, false);
        dj_finding *place = DJ_PUSH(scene->arena, &findings);
        for (; place > findings.items && place[-1].holds < finding.holds; place--)
            *place = place[-1];
        *place = finding;
    }
    return findings;
}

dj_findings dj_entry_faults(const dj_entry *entry, const dj_scene *scene)
{
    dj_findings findings = {0};
    DJ_EACH (cause, &entry->causes) {
        dj_finding finding = judge(cause, *scene, true);
        if (finding.holds == DJ_YES)
            *DJ_PUSH(scene->arena, &findings) = finding;
    }
    return findings;
}

dj_truth dj_findings_verdict(const dj_findings *findings)
{
    return findings->count ? findings->items[0].holds : DJ_UNKNOWN;
}

const char *dj_verdict_name(dj_truth verdict)
{
    return verdict == DJ_YES ? "confirmed" : verdict == DJ_NO ? "ruled_out" : "unknown";
}

cJSON *dj_cause_fix_json(dj_arena *arena, const dj_cause *cause)
{
    cJSON *fix = cJSON_CreateObject();
    dj_slice text = cause->fix;
    dj_json_add_string(fix, "status", cause->fix_confirmed ? "confirmed" : "suggested");
    dj_json_add_string(fix, "origin", "known");
    if (cause->title.len) {
        dj_json_add_text(fix, "cause", cause->title);
        text = dj_arena_format(arena, "%.*s. %.*s", DJ_FMT(cause->title), DJ_FMT(text));
    }
    dj_json_add_text(fix, "text", text);
    dj_json_add_texts(fix, "commands", &cause->commands);
    return fix;
}
