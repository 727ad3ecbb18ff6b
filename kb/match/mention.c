#include "kb/match/mention.h"

#include "kb/store/entries.h"

enum {
    QUOTE_REACH = 200,
    MESSAGE_REACH = 1200,
    NEARBY_REACH = 3000
};

dj_slice dj_known_id(dj_arena *arena, const dj_entry *entry, dj_slice repo)
{
    return dj_arena_format(arena, "known:%.*s%s%.*s", DJ_FMT(repo), repo.len ? "/" : "",
                           DJ_FMT(entry->slug));
}

void dj_known_add_names(cJSON *json, dj_arena *arena, const dj_entry *entry, dj_slice repo)
{
    dj_json_add_text(json, "id", dj_known_id(arena, entry, repo));
    if (repo.len)
        dj_json_add_text(json, "repo", repo);
    dj_json_add_text(json, "title", entry->title);
    dj_json_add_text(json, "summary", entry->summary);
}

/* Empty unless the answer may draw on that repository. */
static dj_slice repo_of(const dj_answer *answer, const dj_entry *entry)
{
    DJ_EACH (repo, &answer->repos)
        if (repo->id == entry->repo_id)
            return repo->name;
    return (dj_slice){0};
}

dj_hits dj_answer_search_known(const dj_answer *answer, dj_slice text)
{
    dj_hits teams = {0};
    dj_hits hits = {0};
    dj_catalog_search(&teams, answer->arena, dj_entries_catalog(answer->arena, answer->db), text);
    DJ_EACH (hit, &teams)
        if (repo_of(answer, hit->entry).len)
            *DJ_PUSH(answer->arena, &hits) = *hit;
    dj_catalog_search(&hits, answer->arena, dj_catalog_built_in(), text);
    return hits;
}

dj_scene dj_scene_at(dj_arena *arena, const cJSON *facts, dj_slice text, dj_slice part)
{
    size_t at = (size_t)(part.ptr - text.ptr);
    return (dj_scene){
        .arena = arena,
        .facts = facts,
        .message = dj_slice_range(text, at, at + MESSAGE_REACH),
        .nearby = dj_slice_range(text, at - DJ_MIN(at, (size_t)NEARBY_REACH), at + NEARBY_REACH)};
}

/* Counts lines forwards, since what is asked for comes nearly in order. */
typedef struct {
    dj_slice text;
    size_t offset;
    uint32_t line;
} line_counter;

static void count_to(line_counter *counter, size_t offset, uint32_t line)
{
    if (offset < counter->offset || line < counter->line || !counter->line)
        *counter = (line_counter){counter->text, 0, 1};
    while (counter->line < line) {
        size_t end =
            dj_slice_find_char(dj_slice_range(counter->text, counter->offset, offset), '\n');
        if (end == DJ_NOWHERE)
            return;
        counter->offset += end + 1;
        counter->line++;
    }
}

const dj_mention *dj_mentions_find(const dj_mentions *mentions, const dj_entry *entry)
{
    DJ_EACH (mention, mentions)
        if (mention->entry == entry)
            return mention;
    return NULL;
}

/* NULL if the entry has one already. */
static dj_mention *add_mention(dj_mentions *all, const dj_answer *answer, const dj_hit *hit,
                               dj_slice text)
{
    if (dj_mentions_find(all, hit->entry))
        return NULL;
    dj_mention *mention = DJ_PUSH(answer->arena, all);
    *mention = (dj_mention){.entry = hit->entry,
                            .found_as = all->count,
                            .repo = repo_of(answer, hit->entry),
                            .quote = dj_slice_trim(dj_line_around(text, hit->text, QUOTE_REACH)),
                            .pattern = hit->pattern,
                            .scene = dj_scene_at(answer->arena, answer->facts, text, hit->text)};
    return mention;
}

/* The lines of a flattened log share a number, and what is on one says nothing of another. */
static bool is_one_message(dj_slice line)
{
    return line.len < MESSAGE_REACH;
}

static void add_from_errors(dj_mentions *all, const dj_answer *answer)
{
    line_counter counter = {.text = answer->log.text};
    DJ_EACH (error, &answer->log.errors) {
        dj_hits hits = dj_answer_search_known(answer, error->text);
        DJ_EACH (hit, &hits) {
            count_to(&counter, SIZE_MAX, error->line);
            dj_slice start = dj_slice_range(counter.text, counter.offset, counter.offset);
            dj_slice line = dj_line_around(counter.text, start, MESSAGE_REACH);
            /* An error may be only the inner part of its line, without what excepts it. */
            if (is_one_message(line) && dj_entry_excepts(hit->entry, line))
                continue;
            dj_mention *mention = add_mention(all, answer, hit, error->text);
            if (!mention)
                continue;
            mention->error_key = error->key;
            mention->line = error->line;
            mention->quote = error->text;
            mention->scene.nearby = dj_scene_at(NULL, NULL, counter.text, start).nearby;
        }
    }
}

static void add_from_lines(dj_mentions *all, const dj_answer *answer)
{
    line_counter counter = {.text = answer->log.text};
    dj_hits hits = dj_answer_search_known(answer, counter.text);
    DJ_EACH (hit, &hits) {
        dj_mention *mention = add_mention(all, answer, hit, counter.text);
        if (!mention)
            continue;
        count_to(&counter, (size_t)(hit->text.ptr - counter.text.ptr), UINT32_MAX);
        mention->line = counter.line;
        bool is_short = is_one_message(dj_line_around(counter.text, hit->text, MESSAGE_REACH));
        DJ_EACH (error, &answer->log.errors)
            if (is_short && error->line <= mention->line && mention->line <= error->end_line)
                mention->error_key = error->key;
    }
}

/* Of errors that only report a failure, the earliest in the log is the nearest to its cause. */
static int by_merit(const void *left, const void *right)
{
    const dj_mention *a = left;
    const dj_mention *b = right;
    if (a->entry->is_generic != b->entry->is_generic)
        return a->entry->is_generic - b->entry->is_generic;
    if (a->entry->is_generic && a->line != b->line)
        return DJ_ORDER(a->line, b->line);
    return DJ_ORDER(a->found_as, b->found_as);
}

dj_mentions dj_answer_mentions(const dj_answer *answer)
{
    dj_mentions all = {0};
    add_from_errors(&all, answer);
    add_from_lines(&all, answer);
    dj_hits hits = dj_answer_search_known(answer, answer->title);
    DJ_EACH (hit, &hits)
        add_mention(&all, answer, hit, answer->title);
    DJ_SORT(&all, by_merit);
    return all;
}
