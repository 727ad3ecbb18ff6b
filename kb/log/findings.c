/*
 * Within a role, errors are ordered by their family's weight and by where they stand. A long log
 * has errors that its run survived, so those count most that are close before the place where it
 * gave up; and of a burst of errors, the first tends to cause the others.
 */
#include "kb/log/findings.h"

#include <math.h>

#include "kb/base/text.h"

enum {
    MOST_FINDINGS = 512,
    MOST_ERRORS = 32,
    VICTIMS_TRIED = 16,
    LONGEST_TEXT = 600,
    STACK_BONUS = 5,
    NEAR_ROWS = 40,
    BURST_ROWS = 30,
    FOLLOWER_PENALTY = 8,
    DISTANCE_PENALTY = 9 /* for each doubling of the distance beyond NEAR_ROWS */
};

dj_finding *dj_findings_get(const dj_findings *findings, uint64_t key)
{
    uint32_t place = key ? dj_map_get(&findings->places, key) : 0;
    dj_finding *finding = place ? &findings->list.items[place - 1] : NULL;
    return finding && finding->error.key == key ? finding : NULL;
}

static bool is_worth_less(const dj_finding *a, const dj_finding *b)
{
    return a->error.role != b->error.role ? a->error.role > b->error.role : a->weight < b->weight;
}

/* A full list gives up a slight finding, but never one of its first: those may be the cause. */
static dj_finding *make_room(dj_findings *findings, dj_arena *arena, const dj_finding *fresh)
{
    if (findings->list.count < MOST_FINDINGS)
        return DJ_PUSH(arena, &findings->list);
    dj_finding *victim = NULL;
    for (int i = 0; i < VICTIMS_TRIED; i++) {
        size_t turn = findings->next_victim++ % (MOST_FINDINGS - MOST_ERRORS);
        dj_finding *other = &findings->list.items[MOST_ERRORS + turn];
        if (!victim || is_worth_less(other, victim))
            victim = other;
    }
    return is_worth_less(fresh, victim) && !fresh->is_verdict ? NULL : victim;
}

static dj_slice shown_text(dj_arena *arena, dj_arena *scratch, dj_slice text, const dj_row *row)
{
    if (row->origin.len && text.ptr == row->text.ptr)
        text = dj_arena_format(scratch, "%.*s] %.*s", DJ_FMT(row->origin), DJ_FMT(text));
    return dj_arena_copy(arena, dj_text_shorten(scratch, text, LONGEST_TEXT));
}

dj_finding *dj_findings_add(dj_findings *findings, dj_arena *arena, dj_arena *scratch,
                            const dj_message *message, dj_rows rows, size_t position)
{
    dj_slice signature = dj_message_signature(scratch, message->text);
    uint64_t key = dj_hash(signature);
    key += key == 0;
    dj_finding *finding = dj_findings_get(findings, key);
    if (finding) {
        finding->error.count++;
        finding->last_row = position;
        finding->weight = DJ_MAX(finding->weight, message->weight);
        finding->may_be_prose &= message->may_be_prose;
        return finding;
    }
    dj_finding fresh = {.error = {.line = rows.row->number,
                                  .end_line = rows.row[message->rows - 1].end_number,
                                  .signature = signature,
                                  .key = key,
                                  .role = message->role,
                                  .count = 1},
                        .weight = message->weight,
                        .first_row = position,
                        .last_row = position,
                        .may_be_prose = message->may_be_prose,
                        .complains = rows.row->cues & (DJ_CUE_SYSTEM | DJ_CUE_FAIL | DJ_CUE_ERROR)};
    dj_finding_judge(&fresh);
    finding = signature.len ? make_room(findings, arena, &fresh) : NULL;
    if (!finding)
        return NULL;
    *finding = fresh;
    finding->error.signature = dj_arena_copy(arena, signature);
    finding->error.text = shown_text(arena, scratch, message->text, rows.row);
    *dj_map_at(&findings->places, arena, key) = (uint32_t)(finding - findings->list.items) + 1;
    return finding;
}

static int by_first_row(const void *left, const void *right)
{
    const dj_finding *a = left;
    const dj_finding *b = right;
    return a->first_row != b->first_row ? DJ_ORDER(a->first_row, b->first_row)
                                        : DJ_ORDER(a->error.key, b->error.key);
}

static int by_worth(const void *left, const void *right)
{
    return is_worth_less(left, right)   ? 1
           : is_worth_less(right, left) ? -1
                                        : by_first_row(left, right);
}

/* A failure that was only warned of is the cause, if nothing else explains the symptom after it. */
static void promote_warning(dj_findings *findings)
{
    dj_finding *warning = NULL;
    dj_finding *culprit = NULL;
    DJ_EACH (finding, &findings->list) {
        if (finding->error.role == DJ_ROLE_CAUSE)
            return;
        if (finding->error.role == DJ_ROLE_WARNING && finding->complains)
            warning = finding;
        if (finding->error.role == DJ_ROLE_SYMPTOM && !finding->error.generic && !culprit)
            culprit = warning;
    }
    if (culprit)
        culprit->error.role = DJ_ROLE_CAUSE;
}

static size_t distance_to_verdict(const dj_findings *findings, const dj_finding *from, size_t rows)
{
    size_t distance = rows - from->last_row;
    DJ_EACH (verdict, &findings->list) {
        if (verdict->is_verdict && verdict->first_row >= from->first_row)
            distance =
                DJ_MIN(distance, verdict->first_row - DJ_MIN(verdict->first_row, from->last_row));
    }
    return distance;
}

static void weigh_places(dj_findings *findings, size_t rows)
{
    size_t last_of_role[DJ_ROLE_NOISE + 1] = {0};
    int lead_weight[DJ_ROLE_NOISE + 1] = {0};
    DJ_EACH (finding, &findings->list) {
        dj_role role = finding->error.role;
        bool follows = lead_weight[role] >= finding->weight &&
                       finding->first_row - last_of_role[role] <= BURST_ROWS;
        last_of_role[role] = finding->first_row;
        if (!follows)
            lead_weight[role] = finding->weight;
        size_t distance = DJ_MAX(distance_to_verdict(findings, finding, rows), (size_t)NEAR_ROWS);
        finding->weight += (finding->error.stack.count ? STACK_BONUS : 0) -
                           (follows ? FOLLOWER_PENALTY : 0) -
                           (int)(DISTANCE_PENALTY * log2((double)distance / NEAR_ROWS));
    }
}

void dj_findings_order(dj_log *log, dj_arena *arena, dj_findings *findings, size_t rows,
                       bool is_post)
{
    size_t kept = 0;
    DJ_EACH (finding, &findings->list) {
        if (!(is_post && finding->may_be_prose))
            findings->list.items[kept++] = *finding;
    }
    findings->list.count = kept;
    DJ_SORT(&findings->list, by_first_row);
    promote_warning(findings);
    weigh_places(findings, rows);
    DJ_SORT(&findings->list, by_worth);
    for (size_t i = 0; i < DJ_MIN(kept, (size_t)MOST_ERRORS); i++)
        *DJ_PUSH(arena, &log->errors) = findings->list.items[i].error;
}
