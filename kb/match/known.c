/*
 * A pattern that matches is certain of what the line is, but not that the line is what went
 * wrong. So an entry's level depends on what else the log holds.
 */
#include "kb/base/hash.h"
#include "kb/env/facts.h"
#include "kb/match/mention.h"

enum {
    MAX_KNOWN = 20
};

static const double CONFIDENCE[] = {
    [DJ_LEVEL_WEAK] = 0.2, [DJ_LEVEL_LIKELY] = 0.7, [DJ_LEVEL_STRONG] = 0.95};

static dj_error *error_of(const dj_answer *answer, uint64_t key)
{
    DJ_EACH (error, &answer->log.errors)
        if (error->key == key)
            return error;
    return NULL;
}

static bool is_prose(const dj_answer *answer, const dj_mention *mention)
{
    DJ_EACH (line, &answer->log.lines)
        if (line->number == mention->line)
            return line->kind == DJ_LINE_PROSE || line->kind == DJ_LINE_TEMPLATE;
    return false;
}

/* The most telling entry that an error's message shows, or NULL. */
static const dj_entry *entry_of(const dj_answer *answer, const dj_mentions *mentions,
                                const dj_error *error)
{
    const dj_entry *best = NULL;
    dj_hits hits = dj_answer_search_known(answer, error->text);
    DJ_EACH (mention, mentions)
        if (mention->error_key == error->key)
            DJ_PUSH(answer->arena, &hits)->entry = mention->entry;
    DJ_EACH (hit, &hits)
        if (dj_mentions_find(mentions, hit->entry) && (!best || hit->entry->role < best->role))
            best = hit->entry;
    return best;
}

/* What else the log holds. A cause here is an error that names a fault of its own. */
typedef struct {
    bool unknown_cause;    /* one that no entry explains */
    uint32_t last_crash;   /* the line of the last such that has a stack */
    uint32_t last_failure; /* the line of the last failure of any kind that no entry explains */
    bool known_cause;
    bool any_failure; /* a cause or a symptom, however generic */
} company;

/* The program went on past this line, and then died of something else. */
static bool was_outlived(uint32_t line, company others)
{
    return line && line < others.last_crash;
}

static company assign_roles(dj_answer *answer, const dj_mentions *mentions)
{
    company others = {0};
    const dj_entry **entries = DJ_NEW(answer->arena, const dj_entry *, answer->log.errors.count);
    for (size_t i = 0; i < answer->log.errors.count; i++) {
        const dj_error *error = &answer->log.errors.items[i];
        entries[i] = entry_of(answer, mentions, error);
        if (!entries[i] && error->role <= DJ_ROLE_SYMPTOM)
            others.last_failure = DJ_MAX(others.last_failure, error->line);
        if (entries[i] || error->role != DJ_ROLE_CAUSE || error->generic)
            continue;
        others.unknown_cause = true;
        if (error->stack.count)
            others.last_crash = DJ_MAX(others.last_crash, error->line);
    }
    for (size_t i = 0; i < answer->log.errors.count; i++) {
        dj_error *error = &answer->log.errors.items[i];
        bool stays_a_warning = entries[i] && entries[i]->role < DJ_ROLE_WARNING &&
                               error->role == DJ_ROLE_WARNING && was_outlived(error->line, others);
        if (entries[i] && !stays_a_warning) {
            error->role = entries[i]->role;
            error->generic = entries[i]->is_generic;
        }
        others.known_cause |= entries[i] && error->role <= DJ_ROLE_SYMPTOM && !error->generic;
        others.any_failure |= error->role <= DJ_ROLE_SYMPTOM;
    }
    return others;
}

/* A line that an entry knows is an error, even if it does not look like one. */
static void add_error(dj_answer *answer, dj_mention *mention)
{
    dj_slice signature = dj_mask(answer->arena, mention->quote);
    mention->error_key = dj_hash(signature) | 1;
    if (!error_of(answer, mention->error_key))
        *DJ_PUSH(answer->arena, &answer->log.errors) =
            (dj_error){.line = mention->line,
                       .end_line = mention->line,
                       .text = mention->quote,
                       .signature = signature,
                       .key = mention->error_key,
                       .role = mention->entry->role,
                       .count = 1,
                       .generic = mention->entry->is_generic};
}

/* By role, and otherwise as they were. */
static void sort_errors(dj_log *log)
{
    DJ_EACH (next, &log->errors) {
        dj_error moving = *next;
        dj_error *place = next;
        for (; place > log->errors.items && place[-1].role > moving.role; place--)
            *place = place[-1];
        *place = moving;
    }
}

static dj_level level_of(const dj_mention *mention, dj_role role, company others, dj_truth verdict)
{
    bool has_cause = others.unknown_cause || others.known_cause;
    if (role == DJ_ROLE_NOISE)
        return others.any_failure ? DJ_LEVEL_WEAK : DJ_LEVEL_LIKELY;
    if (mention->entry->is_generic)
        return has_cause ? DJ_LEVEL_WEAK : DJ_LEVEL_LIKELY;
    if (role == DJ_ROLE_WARNING) {
        bool failed_later = mention->line && mention->line < others.last_failure;
        return (others.known_cause || failed_later) && verdict != DJ_YES ? DJ_LEVEL_WEAK
                                                                         : DJ_LEVEL_LIKELY;
    }
    if (was_outlived(mention->line, others))
        return mention->error_key ? DJ_LEVEL_LIKELY : DJ_LEVEL_WEAK;
    if (!mention->error_key)
        return DJ_LEVEL_LIKELY;
    return role == DJ_ROLE_CAUSE || verdict == DJ_YES ? DJ_LEVEL_STRONG : DJ_LEVEL_LIKELY;
}

static cJSON *describe(dj_arena *arena, const dj_mention *mention, const dj_findings *findings)
{
    const dj_entry *entry = mention->entry;
    cJSON *json = cJSON_CreateObject();
    dj_json_add_string(json, "kind", "known");
    dj_known_add_names(json, arena, entry, mention->repo);
    if (entry->sources.count)
        dj_json_add_text(json, "url", entry->sources.items[0]);
    dj_json_add_texts(json, "sources", &entry->sources);
    dj_json_add_array(json, "labels");
    cJSON *evidence = dj_json_add_object(dj_json_add_array(json, "evidence"), NULL);
    if (mention->line)
        dj_json_add_int(evidence, "line", mention->line);
    dj_json_add_text(evidence, "yours", mention->quote);
    dj_json_add_text(evidence, "theirs", mention->pattern);
    dj_json_add(json, "fix", dj_cause_fix_json(arena, findings->items[0].cause));
    cJSON *fixes = dj_json_add_array(json, "fixes");
    DJ_EACH (finding, findings)
        if (finding->holds != DJ_NO || finding == findings->items)
            dj_json_add(fixes, NULL, dj_cause_fix_json(arena, finding->cause));
    dj_json_add_array(json, "duplicates");
    return json;
}

static void add_found(dj_answer *answer, const dj_mention *mention, company others)
{
    const dj_entry *entry = mention->entry;
    const dj_error *error = error_of(answer, mention->error_key);
    dj_findings findings = dj_entry_judge(entry, &mention->scene);
    dj_role role = error ? DJ_MAX(entry->role, error->role) : entry->role;
    dj_found *found = DJ_PUSH(answer->arena, &answer->found);
    *found = (dj_found){.json = describe(answer->arena, mention, &findings),
                        .is_known = true,
                        .level = level_of(mention, role, others, dj_findings_verdict(&findings)),
                        .error = error,
                        .role = role,
                        .fix = findings.items[0].cause->fix_confirmed ? DJ_FIX_CONFIRMED
                                                                      : DJ_FIX_SUGGESTED};
    dj_found_set_environment(found, answer, entry, &findings);
    found->confidence = CONFIDENCE[found->level];
}

static bool is_wanted(const dj_answer *answer, const dj_entry *entry)
{
    return entry->repo_id ? answer->request->known != DJ_KNOWN_NO : answer->with_known;
}

void dj_answer_add_known(dj_answer *answer)
{
    dj_mentions *mentions = DJ_NEW(answer->arena, dj_mentions, 1);
    *mentions = dj_answer_mentions(answer);
    answer->mentions = mentions;
    if (!mentions->count)
        return;
    company others = assign_roles(answer, mentions);
    DJ_EACH (mention, mentions) {
        const dj_entry *entry = mention->entry;
        if (entry->needs_gpu && dj_facts_show_no_gpu(answer->facts))
            dj_answer_set_probe_aside(answer);
        if (mention->error_key || !mention->line)
            continue;
        bool is_failure = entry->role <= DJ_ROLE_SYMPTOM;
        if (is_failure && (is_prose(answer, mention) || was_outlived(mention->line, others)))
            continue;
        add_error(answer, mention);
        others.known_cause |= is_failure && !entry->is_generic;
        others.any_failure |= is_failure;
    }
    sort_errors(&answer->log);
    DJ_EACH (mention, mentions)
        if (is_wanted(answer, mention->entry) && answer->found.count < MAX_KNOWN)
            add_found(answer, mention, others);
}
