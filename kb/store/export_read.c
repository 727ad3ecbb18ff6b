/*
 * Ids differ from base to base, so a mark is known by all that it says. Two can say the same, made
 * in one second with the first undone: the file's second is then the base's second.
 */
#include "kb/store/export.h"

#include "kb/base/date.h"
#include "kb/base/hash.h"
#include "kb/log/redact.h"
#include "kb/store/db.h"
#include "kb/store/erase.h"
#include "kb/store/marks.h"
#include "kb/store/repos.h"

/* A mark whose repositories are still only names. */
typedef struct {
    dj_mark mark;
    dj_slice repo, other_repo;
} entry;

typedef struct {
    dj_arena arena;
    dj_db *db;
    dj_export_counts *counts;
    dj_slices private_repos;
    DJ_ARRAY(entry) entries;
    dj_map repeats;
} reading;

bool dj_export_recognise(dj_slice text)
{
    dj_take_prefix(&text, DJ_S("\xEF\xBB\xBF"));
    text = dj_slice_trim_start(text);
    return dj_take_prefix(&text, DJ_S("{")) &&
           dj_slice_starts(dj_slice_trim_start(text), DJ_S("\"" DJ_EXPORT_KEY "\""));
}

static dejalog_status read_heading(reading *r, const cJSON *json)
{
    const cJSON *name = NULL;
    if (dj_json_get_int(json, DJ_EXPORT_KEY) != DJ_EXPORT_VERSION)
        return dj_fail(DEJALOG_INVALID, "these marks are in the format of a later release");
    cJSON_ArrayForEach (name, dj_json_get(json, "private")) {
        if (!dj_repo_name_is_valid(dj_json_text(name)))
            return dj_fail(DEJALOG_INVALID, "\"private\" must list names such as owner/name");
        *DJ_PUSH(&r->arena, &r->private_repos) = dj_json_text(name);
    }
    return DEJALOG_OK;
}

static dejalog_status read_id(dj_slice *repo, int64_t *number, const cJSON *json, const char *key)
{
    if (!dj_thread_id_parse(repo, number, dj_json_get_text(json, key)))
        return dj_fail(DEJALOG_INVALID, "\"%s\" must read like owner/name#55", key);
    return DEJALOG_OK;
}

static bool has_value(dj_mark_kind kind)
{
    return kind != DJ_MARK_DUPLICATE && kind != DJ_MARK_NOT_DUPLICATE && kind != DJ_MARK_ERASE;
}

static dejalog_status read_entry(reading *r, const cJSON *json)
{
    entry *one = DJ_PUSH(&r->arena, &r->entries);
    dj_mark *mark = &one->mark;
    dj_slice undone_at = dj_json_get_text(json, "undone_at");
    if (!dj_mark_kind_parse(&mark->kind, dj_json_get_text(json, "kind")))
        return dj_fail(DEJALOG_INVALID, "\"kind\" is not a kind of mark");
    if (mark->kind != DJ_MARK_NOISE)
        DJ_TRY(read_id(&one->repo, &mark->thread.number, json, "issue"));
    if (mark->kind == DJ_MARK_DUPLICATE)
        DJ_TRY(read_id(&one->other_repo, &mark->other.number, json, "original"));
    DJ_TRY(dj_date_parse(&mark->at, dj_json_get_text(json, "at")));
    if (mark->at <= 0)
        return dj_fail(DEJALOG_INVALID, "\"at\" must be after 1970");
    if (undone_at.len)
        DJ_TRY(dj_date_parse(&mark->undone_at, undone_at));
    mark->value = dj_redact(&r->arena, dj_json_get_text(json, "value"));
    mark->by = dj_redact(&r->arena, dj_json_get_text(json, "by"));
    mark->undone_by = dj_json_get_text(json, "undone_by");
    return DEJALOG_OK;
}

static dejalog_status read_lines(reading *r, dj_slice text)
{
    dj_slice line = {0};
    bool has_heading = false;
    for (size_t number = 1; dj_take_line(&line, &text); number++) {
        cJSON *json = NULL;
        if (dj_slice_trim(line).len == 0)
            continue;
        if (dj_json_parse(&json, &r->arena, line) != DEJALOG_OK ||
            (has_heading ? read_entry : read_heading)(r, json) != DEJALOG_OK)
            return dj_fail(DEJALOG_INVALID, "line %zu: %s", number, dejalog_status_message());
        has_heading = true;
    }
    return DEJALOG_OK;
}

static dejalog_status ensure_repo(int64_t *id, reading *r, dj_slice name, dj_privacy privacy)
{
    dj_repo repo = {0};
    if (name.len)
        DJ_TRY(dj_repo_ensure(&repo, &r->arena, r->db,
                              &(dj_repo_claim){.name = name, .privacy = privacy}));
    *id = repo.id;
    return DEJALOG_OK;
}

/* The id of the base's own copy, or 0. */
static int64_t find_copy(reading *r, const dj_mark *mark)
{
    const int64_t numbers[] = {mark->kind,          mark->thread.repo_id, mark->thread.number,
                               mark->other.repo_id, mark->other.number,   mark->at};
    uint64_t identity = dj_hash((dj_slice){(const char *)numbers, sizeof numbers});
    identity = dj_hash_more(dj_hash_more(identity, mark->value), mark->by);
    uint32_t earlier = (*dj_map_at(&r->repeats, &r->arena, identity))++;
    return dj_db_int(r->db,
                     "SELECT id FROM marks WHERE kind = ?1 AND repo_id = ?2 AND number = ?3"
                     " AND other_repo_id = ?4 AND other_number = ?5 AND made_at = ?6"
                     " AND value = ?7 AND made_by = ?8 ORDER BY id LIMIT 1 OFFSET ?9",
                     DJ_BIND(DJ_TEXT(dj_slice_of(dj_mark_kind_name(mark->kind))),
                             DJ_INT(numbers[1]), DJ_INT(numbers[2]), DJ_INT(numbers[3]),
                             DJ_INT(numbers[4]), DJ_INT(mark->at), DJ_TEXT(mark->value),
                             DJ_TEXT(mark->by), DJ_INT(earlier)));
}

/* An erasure takes the texts of the marks before it, and an older file must not restore them. */
static bool lost_its_text(const reading *r, const dj_mark *mark)
{
    return has_value(mark->kind) &&
           (mark->value.len == 0 ||
            dj_db_int(r->db,
                      "SELECT 1 FROM marks WHERE kind = 'erase' AND repo_id = ?1 AND number = ?2"
                      " AND (undone_at = 0 OR made_at >= ?3)",
                      DJ_BIND(DJ_INT(mark->thread.repo_id), DJ_INT(mark->thread.number),
                              DJ_INT(mark->at))));
}

static dejalog_status add_copy(int64_t *id, reading *r, const dj_mark *mark)
{
    bool erases = mark->kind == DJ_MARK_ERASE && !mark->undone_at;
    if (erases && dj_erase_thread(r->db, mark->thread, mark->by)) {
        r->counts->erased++;
        *id = dj_db_int(r->db, "SELECT max(id) FROM marks WHERE kind = 'erase'", NULL);
        dj_db_run(r->db, "UPDATE marks SET made_at = ?2 WHERE id = ?1",
                  DJ_BIND(DJ_INT(*id), DJ_INT(mark->at)));
        return DEJALOG_OK;
    }
    dj_mark in_force = *mark;
    in_force.undone_at = 0;
    in_force.undone_by = DJ_S("");
    return dj_marks_add(id, r->db, &in_force);
}

static dejalog_status apply(reading *r, entry *one)
{
    dj_mark *mark = &one->mark;
    DJ_TRY(ensure_repo(&mark->thread.repo_id, r, one->repo, DJ_PRIVACY_KEEP));
    DJ_TRY(ensure_repo(&mark->other.repo_id, r, one->other_repo, DJ_PRIVACY_KEEP));
    int64_t id = find_copy(r, mark);
    bool adds = id == 0 && !lost_its_text(r, mark);
    if (adds)
        DJ_TRY(add_copy(&id, r, mark));
    bool undoes = mark->undone_at && dj_marks_undo(r->db, id, mark->undone_by) == DEJALOG_OK;
    if (undoes)
        dj_db_run(r->db, "UPDATE marks SET undone_at = ?2 WHERE id = ?1",
                  DJ_BIND(DJ_INT(id), DJ_INT(mark->undone_at)));
    r->counts->added += adds;
    r->counts->undone += undoes && !adds;
    r->counts->unchanged += !undoes && !adds;
    return dj_db_status(r->db);
}

static dejalog_status read_and_apply(reading *r, dj_slice text)
{
    int64_t id = 0;
    DJ_TRY(read_lines(r, text));
    DJ_EACH (name, &r->private_repos)
        DJ_TRY(ensure_repo(&id, r, *name, DJ_PRIVACY_PRIVATE));
    DJ_EACH (one, &r->entries)
        DJ_TRY(apply(r, one));
    return DEJALOG_OK;
}

dejalog_status dj_export_read(dj_export_counts *counts, dj_db *db, dj_slice text)
{
    reading r = {.db = db, .counts = counts};
    dejalog_status status = read_and_apply(&r, text);
    dj_arena_clear(&r.arena);
    return status;
}
