/*
 * Within a role, errors are ordered by their family's weight and by where they stand. A long log
 * has errors that its run survived, so those count most that are close before the place where it
 * gave up; and of a burst of errors, the first tends to cause the others.
 */
#include "kb/log/findings.h"

#include <math.h>

#include "kb/base/text.h"
#include "kb/log/scan.h"

enum {
    MOST_FINDINGS = 512,
    MOST_ERRORS = 32,
    VICTIMS_TRIED = 16,
    LONGEST_TEXT = 600,
    STACK_BONUS = 5,
    TERSE_PENALTY = 12,
    FEWEST_BLANKS = 5,
    SURVIVED_WEIGHT = 0,
    PASSED_STEP_PENALTY = 55,
    LATER_STEP_PENALTY = 15,
    MOST_DISTANCE_PENALTY = 35, /* so a plain error, however far, stays ahead of a hint */
    NEAR_ROWS = 40,
    BURST_ROWS = 30,
    PASSING_ROWS = 12,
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
    return is_worth_less(fresh, victim) && !fresh->error.is_verdict ? NULL : victim;
}

static dj_slice shown_text(dj_arena *arena, dj_arena *scratch, dj_slice text, const dj_row *row)
{
    if (row->origin.len && text.ptr == row->text.ptr)
        text = dj_arena_format(scratch, "%.*s] %.*s", DJ_FMT(row->origin), DJ_FMT(text));
    return dj_arena_copy(arena, dj_text_shorten(scratch, text, LONGEST_TEXT));
}

dj_finding *dj_findings_add(dj_findings *findings, dj_arena *arena, dj_arena *scratch,
                            const dj_message *message, dj_rows rows, dj_position position)
{
    dj_slice signature = dj_message_signature(scratch, message->text);
    uint64_t key = dj_hash(signature);
    key += key == 0;
    dj_finding *finding = dj_findings_get(findings, key);
    if (finding) {
        finding->error.count++;
        finding->last = position;
        finding->weight = DJ_MAX(finding->weight, message->weight);
        finding->may_be_prose &= message->may_be_prose;
        return finding;
    }
    dj_finding fresh = {.error = {.line = rows.row[message->first_row].number,
                                  .end_line = rows.row[message->rows - 1].end_number,
                                  .signature = signature,
                                  .key = key,
                                  .role = message->role,
                                  .count = 1},
                        .weight = message->weight,
                        .first = position,
                        .last = position,
                        .fails_test = message->weight == DJ_WEIGHT_TEST,
                        .may_be_prose = message->may_be_prose,
                        .complains = rows.row->cues &
                                     (DJ_CUE_SYSTEM | DJ_CUE_LINKER | DJ_CUE_FAIL | DJ_CUE_ERROR)};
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
    return a->first.row != b->first.row ? DJ_ORDER(a->first.row, b->first.row)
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
        if (finding->error.role == DJ_ROLE_WARNING && finding->complains &&
            finding->weight >= DJ_WEIGHT_LIKELY)
            warning = finding;
        if (finding->error.role == DJ_ROLE_SYMPTOM && !finding->error.generic && !culprit)
            culprit = warning;
    }
    if (culprit)
        culprit->error.role = DJ_ROLE_CAUSE;
}

static size_t distance_to_verdict(const dj_findings *findings, const dj_finding *from, size_t rows)
{
    size_t distance = rows - from->last.row;
    DJ_EACH (verdict, &findings->list) {
        if (verdict->fails_test && verdict->first.row <= from->first.row &&
            from->first.row - verdict->first.row <= BURST_ROWS)
            return 0;
        if ((verdict->error.is_verdict || verdict->fails_test) &&
            verdict->first.row >= from->first.row)
            distance =
                DJ_MIN(distance, verdict->first.row - DJ_MIN(verdict->first.row, from->last.row));
    }
    return distance;
}

/* A burst is as near to the verdict as its nearest member. */
static void weigh_distances(dj_findings *findings, size_t rows)
{
    size_t burst_distance = 0;
    size_t burst_row = SIZE_MAX;
    for (size_t i = findings->list.count; i-- > 0;) {
        dj_finding *finding = &findings->list.items[i];
        size_t distance = distance_to_verdict(findings, finding, rows);
        if (finding->error.role == DJ_ROLE_CAUSE && finding->weight >= DJ_WEIGHT_PLAIN) {
            if (burst_row - finding->first.row <= BURST_ROWS)
                distance = DJ_MIN(distance, burst_distance);
            burst_distance = distance;
            burst_row = finding->first.row;
        }
        double doublings = log2((double)DJ_MAX(distance, (size_t)NEAR_ROWS) / NEAR_ROWS);
        finding->weight -= DJ_MIN((int)(DISTANCE_PENALTY * doublings), (int)MOST_DISTANCE_PENALTY);
    }
}

/* What a step prints counts most if it is the first step to give up, and little if it did not. */
static void weigh_steps(dj_findings *findings)
{
    DJ_EACH (finding, &findings->list) {
        bool any = false;
        bool earlier = false;
        bool own = false;
        DJ_EACH (verdict, &findings->list) {
            if (!verdict->error.is_verdict)
                continue;
            any = true;
            earlier |= verdict->first.step < finding->first.step;
            own |= verdict->first.step == finding->first.step ||
                   verdict->first.step == finding->last.step;
        }
        finding->weight -=
            (any && !own ? PASSED_STEP_PENALTY : 0) + (earlier ? LATER_STEP_PENALTY : 0);
    }
}

static int own_merit(const dj_error *error)
{
    bool is_terse = dj_count_of(error->signature, dj_is_blank) < FEWEST_BLANKS &&
                    !dj_is_technical(error->signature);
    return (error->stack.count ? STACK_BONUS : 0) - (is_terse ? TERSE_PENALTY : 0);
}

static void weigh_bursts(dj_findings *findings)
{
    struct {
        size_t last_row;
        int weight;
    } bursts[DJ_ROLE_NOISE + 1] = {0};
    DJ_EACH (finding, &findings->list) {
        __typeof__(bursts[0]) *burst = &bursts[finding->error.role];
        int merit = own_merit(&finding->error);
        bool follows =
            burst->weight >= finding->weight && finding->first.row - burst->last_row <= BURST_ROWS;
        burst->last_row = finding->first.row;
        if (!follows)
            burst->weight = finding->weight + DJ_MIN(merit, 0);
        finding->weight += merit - (follows ? FOLLOWER_PENALTY : 0);
    }
}

/* What only the general finder saw is not taken for the cause of an exception. */
static void demote_hints(dj_findings *findings)
{
    bool has_sure = false;
    DJ_EACH (finding, &findings->list)
        has_sure |= finding->error.role == DJ_ROLE_SYMPTOM && !finding->error.generic &&
                    finding->weight >= DJ_WEIGHT_SURE;
    DJ_EACH (finding, &findings->list) {
        if (has_sure && finding->error.role == DJ_ROLE_CAUSE && finding->weight <= DJ_WEIGHT_HINT)
            finding->error.role = DJ_ROLE_WARNING;
    }
}

/* In a log that gives up somewhere, a slight error far from there is one that the run survived. */
static void demote_survived(dj_findings *findings)
{
    bool has_verdict = false;
    DJ_EACH (finding, &findings->list)
        has_verdict |= finding->error.is_verdict;
    DJ_EACH (finding, &findings->list) {
        if (has_verdict && !finding->fails_test && finding->error.role == DJ_ROLE_CAUSE &&
            finding->weight < SURVIVED_WEIGHT)
            finding->error.role = DJ_ROLE_WARNING;
    }
}

/* A complaint in plain words after which the run went on is only part of what it prints. */
static void mark_passing(dj_findings *findings, size_t rows)
{
    DJ_EACH (finding, &findings->list)
        finding->error.slight |= finding->weight <= DJ_WEIGHT_SYSTEM &&
                                 !finding->error.stack.count &&
                                 rows - finding->last.row > PASSING_ROWS;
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
    demote_hints(findings);
    mark_passing(findings, rows);
    if (!is_post) {
        weigh_distances(findings, rows);
        weigh_steps(findings);
        demote_survived(findings);
    }
    promote_warning(findings);
    weigh_bursts(findings);
    DJ_SORT(&findings->list, by_worth);
    for (size_t i = 0; i < DJ_MIN(kept, (size_t)MOST_ERRORS); i++)
        *DJ_PUSH(arena, &log->errors) = findings->list.items[i].error;
}
