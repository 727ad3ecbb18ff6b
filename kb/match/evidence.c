#include "kb/match/evidence.h"

#include "kb/base/text.h"
#include "kb/index/words.h"
#include "kb/store/profiles.h"

enum {
    MOST_PAIRS = 3,
    LONGEST_QUOTE = 400,
    MOST_REPORT_LINES = 64, /* a bit each */
    MOST_SCANNED_LINES = 400,
    INNERMOST_FRAMES = 4,
    THREAD_BYTES_FOR_WEAK = 768,
    THREAD_BYTES = 32768
};

typedef struct {
    dj_slice text;
    uint32_t number; /* 0 for the title */
    float mass;
    float favour;
} report_line;

struct dj_evidence_finder {
    const dj_scope *scope;
    const dj_report *report;
    dj_slice title;
    const dj_log *log;
    /* Made when first needed: the report's most telling lines, and which of them have each term. */
    DJ_ARRAY(report_line) lines;
    uint64_t *lines_of_term;
};

typedef struct {
    const report_line *yours;
    dj_slice theirs;
    float worth;
} line_pair;

dj_evidence_finder *dj_evidence_finder_new(const dj_scope *scope, const dj_report *report,
                                           dj_slice title, const dj_log *log)
{
    dj_evidence_finder *finder = DJ_NEW(scope->arena, dj_evidence_finder, 1);
    *finder = (dj_evidence_finder){.scope = scope, .report = report, .title = title, .log = log};
    return finder;
}

bool dj_pair_is_evidence(const dj_error_pair *pair)
{
    return pair->likeness >= 0.4F;
}

/* The report's own terms among the line's words, each once. */
static size_t shared_terms(const dj_report_term *out[DJ_MAX_TOKENS], const dj_report *report,
                           dj_slice line)
{
    dj_token tokens[DJ_MAX_TOKENS];
    size_t count = 0;
    size_t token_count = dj_tokenize(tokens, dj_slice_range(line, 0, LONGEST_QUOTE));
    for (size_t i = 0; i < token_count; i++) {
        const dj_report_term *term =
            tokens[i].kind == DJ_TOKEN_DETAIL ? NULL : dj_report_find(report, tokens[i].hash);
        size_t seen = 0;
        while (term && seen < count && out[seen] != term)
            seen++;
        if (term && seen == count)
            out[count++] = term;
    }
    return count;
}

/* A stack is told by where it failed, not by abort() above that or the main loop below. */
static float favour_of(const dj_log *log, dj_slice line)
{
    const float at_the_site = 20;
    const dj_stack *stack = log->stacks.items;
    for (size_t i = 0; stack && i < DJ_MIN(stack->count, (size_t)INNERMOST_FRAMES); i++) {
        dj_slice function = stack->items[i].function;
        size_t at = function.len ? dj_slice_find(line, function) : DJ_NOWHERE;
        bool is_argument = at != DJ_NOWHERE && at > 0 && line.ptr[at - 1] == '"';
        if (at != DJ_NOWHERE && !is_argument)
            return at_the_site / (float)(i + 1);
    }
    return 1;
}

static void add_report_line(dj_evidence_finder *finder, dj_slice text, uint32_t number)
{
    const dj_report_term *terms[DJ_MAX_TOKENS];
    size_t count = shared_terms(terms, finder->report, text);
    bool by_stack = finder->report->kind == DJ_REPORT_STACK;
    report_line line = {text, number, 0, by_stack ? favour_of(finder->log, text) : 1};
    for (size_t i = 0; i < count; i++)
        line.mass += terms[i]->rarity * terms[i]->rarity;
    if (count)
        *DJ_PUSH(finder->scope->arena, &finder->lines) = line;
}

static int by_promise(const void *left, const void *right)
{
    const report_line *a = left;
    const report_line *b = right;
    if (a->favour != b->favour)
        return DJ_ORDER(b->favour, a->favour);
    return a->mass != b->mass ? DJ_ORDER(b->mass, a->mass) : DJ_ORDER(a->number, b->number);
}

static void index_report_lines(dj_evidence_finder *finder)
{
    const dj_report *report = finder->report;
    add_report_line(finder, finder->title, 0);
    DJ_EACH (line, &finder->log->lines)
        if (line->kind != DJ_LINE_ENVIRONMENT && line->kind != DJ_LINE_TEMPLATE &&
            finder->lines.count < MOST_SCANNED_LINES)
            add_report_line(finder, line->text, line->number);
    DJ_SORT(&finder->lines, by_promise);
    finder->lines.count = DJ_MIN(finder->lines.count, (size_t)MOST_REPORT_LINES);
    finder->lines_of_term = DJ_NEW(finder->scope->arena, uint64_t, report->record.terms.count);
    for (size_t i = 0; i < finder->lines.count; i++) {
        const dj_report_term *terms[DJ_MAX_TOKENS];
        for (size_t t = shared_terms(terms, report, finder->lines.items[i].text); t-- > 0;)
            finder->lines_of_term[terms[t] - report->terms] |= (uint64_t)1 << i;
    }
}

/* A pair of lines is worth what they share, times the part of the reporter's line that this is. */
static void try_line(line_pair *best, const dj_evidence_finder *finder, dj_slice theirs)
{
    const dj_report_term *terms[DJ_MAX_TOKENS];
    float shared[MOST_REPORT_LINES] = {0};
    uint64_t touched = 0;
    for (size_t t = shared_terms(terms, finder->report, theirs); t-- > 0;) {
        uint64_t lines = finder->lines_of_term[terms[t] - finder->report->terms];
        touched |= lines;
        for (; lines; lines &= lines - 1)
            shared[__builtin_ctzll(lines)] += terms[t]->rarity * terms[t]->rarity;
    }
    for (; touched; touched &= touched - 1) {
        const report_line *yours = &finder->lines.items[__builtin_ctzll(touched)];
        float mass = shared[__builtin_ctzll(touched)];
        float worth = yours->mass > 0 ? yours->favour * mass * mass / yours->mass : 0;
        if (worth > best->worth)
            *best = (line_pair){yours, theirs, worth};
    }
}

static void add_pair(cJSON *list, dj_arena *arena, uint32_t number, dj_slice yours, dj_slice theirs)
{
    cJSON *pair = dj_json_add_object(list, NULL);
    dj_json_add_int(pair, "line", number);
    dj_json_add_text(pair, "yours", dj_text_shorten(arena, yours, LONGEST_QUOTE));
    dj_json_add_text(pair, "theirs", dj_text_shorten(arena, theirs, LONGEST_QUOTE));
}

static void add_closest_lines(cJSON *list, dj_evidence_finder *finder, const dj_ranked *family,
                              dj_slice title)
{
    const dj_scope *scope = finder->scope;
    if (!finder->lines_of_term)
        index_report_lines(finder);
    if (finder->lines.count == 0)
        return;
    line_pair best = {&finder->lines.items[0], title, 0};
    try_line(&best, finder, title);
    dj_slices posts =
        dj_profile_posts(scope->arena, scope->db, family->witness.id,
                         family->level == DJ_LEVEL_WEAK ? THREAD_BYTES_FOR_WEAK : THREAD_BYTES);
    DJ_EACH (post, &posts)
        for (dj_slice line; dj_take_line(&line, post);)
            try_line(&best, finder, dj_slice_trim(line));
    add_pair(list, scope->arena, best.yours->number, best.yours->text, best.theirs);
}

static void add_error_pair(cJSON *list, const dj_evidence_finder *finder, const dj_error_pair *pair,
                           const cJSON *errors)
{
    const dj_error_origin *yours = &finder->report->origins[pair->yours];
    const cJSON *theirs = cJSON_GetArrayItem(errors, (int)pair->theirs);
    if (dj_pair_is_evidence(pair) && cJSON_GetArraySize(list) < MOST_PAIRS)
        add_pair(list, finder->scope->arena, yours->log == DJ_NOWHERE ? 0 : yours->error->line,
                 yours->error->text, dj_json_get_text(theirs, "text"));
}

void dj_evidence_add(cJSON *match, dj_evidence_finder *finder, const dj_ranked *family,
                     dj_slice title, const cJSON *errors)
{
    const dj_likeness *likeness = &family->likeness;
    cJSON *list = dj_json_add_array(match, "evidence");
    add_error_pair(list, finder, &likeness->pairs[likeness->best_pair], errors);
    for (size_t i = 0; list->child && family->level != DJ_LEVEL_WEAK && i < DJ_REPORT_ERRORS; i++)
        if (i != likeness->best_pair &&
            likeness->pairs[i].theirs != likeness->pairs[likeness->best_pair].theirs)
            add_error_pair(list, finder, &likeness->pairs[i], errors);
    if (!list->child || (finder->report->kind == DJ_REPORT_STACK && family->level != DJ_LEVEL_WEAK))
        add_closest_lines(list, finder, family, title);
}
