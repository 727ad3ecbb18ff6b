#include "kb/fix/fix.h"

#include "kb/fix/shown.h"

enum {
    MOST_SHOWN = 10,
    MOST_SOURCES = 20
};

/* How a remedy stands to the error that was matched, from worst to best. */
typedef enum {
    FOR_ANOTHER_TOPIC, /* never the fix */
    FOR_ANOTHER_ERROR, /* the fix only if nothing is for this one */
    FOR_THE_THREAD,
    FOR_THIS_ERROR
} fit;

typedef struct {
    const cJSON *entry;
    const dj_fix_source *source;
    const dj_ruling *ruling; /* that pinned or wrote it, or NULL */
    dj_fix_status status;
    fit fit;
    size_t number; /* in the order of the sources, and best first within each */
} choice;

typedef struct {
    dj_arena *arena;
    const dj_fix_query *query;
    dj_slice key; /* empty for none */
    DJ_ARRAY(choice) choices;
} chooser;

static bool lists(const cJSON *keys, dj_slice key)
{
    const cJSON *one;
    cJSON_ArrayForEach (one, keys)
        if (dj_slice_equal(dj_json_text(one), key))
            return true;
    return false;
}

static fit fit_of(const cJSON *found, const cJSON *entry, dj_slice key)
{
    const cJSON *errors = dj_json_get(entry, "errors");
    if (lists(errors, key))
        return FOR_THIS_ERROR;
    if (dj_json_get_bool(entry, "aside") || lists(dj_json_get(found, "drifted"), key))
        return FOR_ANOTHER_TOPIC;
    return errors && key.len ? FOR_ANOTHER_ERROR : FOR_THE_THREAD;
}

dj_fix_status dj_fix_best_status(const cJSON *found)
{
    const cJSON *remedies = dj_json_get(found, "remedies"), *entry;
    cJSON_ArrayForEach (entry, remedies)
        if (!dj_json_get_bool(entry, "aside"))
            return dj_shown_status(entry);
    return DJ_FIX_NONE;
}

static int position_of(const cJSON *shown)
{
    return (int)dj_json_get_int(shown, "comment");
}

/* The newest ruling on a post, or with `written` the newest written fix; NULL if there is none. */
static const dj_ruling *ruling_in_force(const dj_fix_source *source, bool written, int position)
{
    for (size_t i = source->rulings.count; i-- > 0;) {
        const dj_ruling *ruling = &source->rulings.items[i];
        if (ruling->kind == DJ_RULING_WRITE ? written : !written && ruling->position == position)
            return ruling;
    }
    return NULL;
}

static void add_choice(chooser *c, choice one)
{
    one.number = c->choices.count;
    *DJ_PUSH(c->arena, &c->choices) = one;
}

/* Of a pinned post, the remedy that best fits the error; NULL if it has none but failed ones. */
static const cJSON *pinned_entry(const chooser *c, const dj_fix_source *source, int position)
{
    const cJSON *remedies = dj_json_get(source->found, "remedies"), *entry, *best = NULL;
    cJSON_ArrayForEach (entry, remedies)
        if (position_of(dj_json_get(entry, "shown")) == position &&
            dj_shown_status(entry) != DJ_FIX_NONE &&
            (!best || fit_of(source->found, entry, c->key) > fit_of(source->found, best, c->key)))
            best = entry;
    return best;
}

static const cJSON *ruled_entry(const chooser *c, const dj_fix_source *source,
                                const dj_ruling *ruling)
{
    bool pinned = ruling->kind == DJ_RULING_PIN;
    const cJSON *found = pinned ? pinned_entry(c, source, ruling->position) : NULL;
    if (found)
        return found;
    cJSON *entry = dj_json_new_object(c->arena);
    cJSON *shown = dj_shown_add_written(entry, c->arena, pinned ? ruling->post.body : ruling->text);
    if (pinned) {
        dj_shown_add_post(shown, &ruling->post, ruling->position);
    } else {
        dj_shown_add_known(shown, "author", ruling->by);
        if (ruling->at)
            dj_json_add_date(shown, "date", ruling->at);
    }
    return entry;
}

static void add_source(chooser *c, const dj_fix_source *source)
{
    for (size_t i = source->rulings.count, ruled = 0; i-- > 0 && ruled < MOST_SHOWN;) {
        const dj_ruling *ruling = &source->rulings.items[i];
        if (ruling->kind == DJ_RULING_REJECT ||
            ruling != ruling_in_force(source, ruling->kind == DJ_RULING_WRITE, ruling->position))
            continue;
        add_choice(c, (choice){.entry = ruled_entry(c, source, ruling),
                               .source = source,
                               .ruling = ruling,
                               .status = DJ_FIX_CONFIRMED,
                               .fit = FOR_THE_THREAD});
        ruled++;
    }
    const cJSON *remedies = dj_json_get(source->found, "remedies"), *entry;
    cJSON_ArrayForEach (entry, remedies) {
        int position = position_of(dj_json_get(entry, "shown"));
        const dj_ruling *ruling = ruling_in_force(source, false, position);
        if (ruling &&
            (ruling->kind == DJ_RULING_REJECT || (entry == pinned_entry(c, source, position)) ||
             !pinned_entry(c, source, position)))
            continue;
        add_choice(c, (choice){.entry = entry,
                               .source = source,
                               .status = dj_shown_status(entry),
                               .fit = fit_of(source->found, entry, c->key)});
    }
}

/* That a remedy names another error counts against it only when some remedy names this one. */
static void settle_fits(chooser *c)
{
    DJ_EACH (one, &c->choices)
        if (one->fit == FOR_THIS_ERROR && one->status != DJ_FIX_NONE)
            return;
    DJ_EACH (one, &c->choices)
        if (one->fit == FOR_ANOTHER_ERROR)
            one->fit = FOR_THE_THREAD;
}

static int best_first(const void *left, const void *right)
{
    const choice *a = left, *b = right;
    const int orders[] = {
        DJ_ORDER(!a->ruling, !b->ruling),
        DJ_ORDER(a->status == DJ_FIX_NONE, b->status == DJ_FIX_NONE),
        DJ_ORDER(DJ_MIN(b->fit, FOR_THE_THREAD), DJ_MIN(a->fit, FOR_THE_THREAD)),
        DJ_ORDER(b->status, a->status),
        DJ_ORDER(b->fit, a->fit),
    };
    for (size_t i = 0; i < DJ_COUNT(orders); i++)
        if (orders[i])
            return orders[i];
    return DJ_ORDER(a->number, b->number);
}

static dj_slice package_of(const choice *one)
{
    dj_slice repo;
    int64_t number;
    if (dj_json_get_bool(one->entry, "of_project") &&
        dj_thread_id_parse(&repo, &number, one->source->id))
        return dj_slice_from(repo, dj_slice_find_last_char(repo, '/') + 1);
    return dj_json_get_text(one->entry, "package");
}

static cJSON *show(const chooser *c, const choice *one)
{
    cJSON *shown = cJSON_Duplicate(dj_json_get(one->entry, "shown"), true);
    bool own = one->source == c->query->sources.items;
    dj_json_add_string(shown, "origin", !own ? "duplicate" : one->ruling ? "maintainer" : "thread");
    if (!own)
        dj_json_add_text(shown, "from", one->source->id);
    if (one->ruling) {
        dj_json_set(shown, "status", cJSON_CreateString(dj_shown_status_name(DJ_FIX_CONFIRMED)));
        dj_json_set(shown, "vouched", cJSON_CreateTrue());
        cJSON_DeleteItemFromObjectCaseSensitive(shown, "confirmed_by");
        dj_shown_add_known(shown, "confirmed_by", one->ruling->by);
    }
    if (one->fit < FOR_THE_THREAD)
        dj_json_add_bool(shown, "other_error", true);
    dj_slice version = dj_json_get_text(shown, "fixed_in");
    if (version.len)
        dj_shown_add_known(shown, "already_installed",
                           dj_release_installed(c->query->facts, package_of(one), version));
    return shown;
}

static cJSON *show_none(const dj_fix_query *query)
{
    cJSON *none = cJSON_CreateObject();
    dj_json_add_string(none, "status", "none");
    DJ_EACH (source, &query->sources) {
        const cJSON *found = dj_json_get(source->found, "explanation");
        const dj_ruling *ruling = ruling_in_force(source, false, position_of(found));
        if (!found || (ruling && ruling->kind == DJ_RULING_REJECT))
            continue;
        cJSON *explanation = cJSON_Duplicate(found, true);
        if (source != query->sources.items)
            dj_json_add_text(explanation, "from", source->id);
        dj_json_add(none, "explanation", explanation);
        break;
    }
    return none;
}

dj_fix_status dj_fix_present(cJSON *target, dj_arena *arena, const dj_fix_query *query)
{
    chooser c = {.arena = arena, .query = query};
    if (query->error_key)
        c.key = dj_shown_key(arena, query->error_key);
    for (size_t i = 0; i < DJ_MIN(query->sources.count, MOST_SOURCES); i++)
        add_source(&c, &query->sources.items[i]);
    settle_fits(&c);
    DJ_SORT(&c.choices, best_first);

    const choice *best = c.choices.items;
    bool has_fix = best && best->status != DJ_FIX_NONE && best->fit != FOR_ANOTHER_TOPIC;
    dj_json_add(target, "fix", has_fix ? show(&c, best) : show_none(query));
    cJSON *fixes = dj_json_add_array(target, "fixes");
    for (size_t i = 0; i < DJ_MIN(c.choices.count, MOST_SHOWN); i++)
        dj_json_add(fixes, NULL, show(&c, &c.choices.items[i]));
    return has_fix ? best->status : DJ_FIX_NONE;
}
