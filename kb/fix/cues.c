/*
 * A clause is first put in a plain form, in which synonyms are one word, fillers are gone and code,
 * versions and links are placeholders: "Just upgrading to v1.2 solved the crash" becomes
 * "^ <doing> to <version> fixed the problem $". The phrases are put in that form too, so a short
 * table covers many wordings, and one pass of an automaton finds them all.
 */
#include "kb/fix/cues.h"

#include "kb/base/embedded.h"
#include "kb/base/hash.h"
#include "kb/base/phrases.h"

#include <assert.h>
#include <pthread.h>

enum {
    LONGEST_FORM = 1024,
    MOST_FINDS = 64,
    NOT_REACH = 3,  /* in words: "did not seem to work" */
    HEDGE_REACH = 7 /* "let me know if the change above works" */
};

/* Of overlapping phrases with these cues only the longest counts. */
static const dj_cues EXCLUSIVE = DJ_CUES_SUCCESS | DJ_CUES_FAILURE | DJ_CUE_RELEASED |
                                 DJ_CUE_PATCH | DJ_CUE_PROMISE | DJ_CUE_REMEDY | DJ_CUE_ADVICE |
                                 DJ_CUE_OPTION | DJ_CUE_ASK | DJ_CUE_NOT;
static const dj_cues SUCCESS = DJ_CUES_SUCCESS | DJ_CUE_RELEASED;

typedef struct {
    const char *name;
    uint64_t bits;
} named_bits;

static const named_bits CUE_NAMES[] = {
    {"worked", DJ_CUE_WORKED},
    {"over", DJ_CUE_OVER},
    {"refers", DJ_CUE_REFERS},
    {"works", DJ_CUE_WORKS},
    {"failed", DJ_CUE_FAILED},
    {"broken", DJ_CUE_BROKEN},
    {"released", DJ_CUE_RELEASED},
    {"patch", DJ_CUE_PATCH},
    {"promise", DJ_CUE_PROMISE},
    {"remedy", DJ_CUE_REMEDY},
    {"advice", DJ_CUE_ADVICE},
    {"option", DJ_CUE_OPTION},
    {"how", DJ_CUE_HOW},
    {"since", DJ_CUE_SINCE},
    {"tried", DJ_CUE_TRIED},
    {"cause", DJ_CUE_CAUSE},
    {"reason", DJ_CUE_REASON},
    {"ask", DJ_CUE_ASK},
    {"thanks", DJ_CUE_THANKS},
    {"cost", DJ_CUE_COST},
    {"other-error", DJ_CUE_OTHER_ERROR},
    {"alternative", DJ_CUE_ALTERNATIVE},
    {"choices", DJ_CUE_CHOICES},
    {"sequel", DJ_CUE_SEQUEL},
    {"closing", DJ_CUE_CLOSING},
    {"automatic", DJ_CUE_AUTOMATIC},
    {"hedge", DJ_CUE_HEDGE},
    {"not", DJ_CUE_NOT},
    {"affected", DJ_CUE_AFFECTED},
    {"nothing", 0},
    {NULL, 0},
};

static const named_bits CLASS_NAMES[] = {
    {"common", DJ_VOCABULARY_COMMON},
    {"person", DJ_VOCABULARY_COMMON | DJ_VOCABULARY_PERSON},
    {"action", DJ_VOCABULARY_COMMON | DJ_VOCABULARY_ACTION},
    {"use", DJ_VOCABULARY_COMMON | DJ_VOCABULARY_USE},
    {"away", DJ_VOCABULARY_COMMON | DJ_VOCABULARY_AWAY},
    {"release", DJ_VOCABULARY_COMMON | DJ_VOCABULARY_RELEASE},
    {"upgrade", DJ_VOCABULARY_COMMON | DJ_VOCABULARY_UPGRADE},
    {"also", DJ_VOCABULARY_COMMON | DJ_VOCABULARY_ALSO},
    {"program", DJ_VOCABULARY_PROGRAM},
    {"ambiguous", DJ_VOCABULARY_PROGRAM | DJ_VOCABULARY_AMBIGUOUS},
    {"inspector", DJ_VOCABULARY_INSPECTOR},
    {NULL, 0},
};

static const char *const PLACEHOLDERS[] = {
    [DJ_WORD_NAME] = "<name>",       [DJ_WORD_CODE] = "<code>",    [DJ_WORD_SETTING] = "<code>",
    [DJ_WORD_VERSION] = "<version>", [DJ_WORD_NUMBERED] = "<ref>", [DJ_WORD_CHANGE] = "<change>",
    [DJ_WORD_LINK] = "<link>",       [DJ_WORD_MENTION] = "",
};

typedef struct {
    unsigned classes;
    bool replaced;
    dj_slice replacement;
} entry;

static struct {
    pthread_once_t once;
    dj_arena arena;
    dj_map numbers; /* from a word's key to its place in `entries`, from 1 */
    DJ_ARRAY(entry) entries;
    dj_slices forms;
    DJ_ARRAY(dj_cues) cues; /* of each of `forms` */
    const dj_phrases *phrases;
} tables = {.once = PTHREAD_ONCE_INIT};

typedef struct {
    char text[LONGEST_FORM];
    size_t len;
} plain_form;

static const entry *look_up(dj_slice word)
{
    static const entry unknown;
    uint32_t number = dj_map_get(&tables.numbers, dj_word_key(word));
    return number ? &tables.entries.items[number - 1] : &unknown;
}

/* Every word has a space on both sides, so that phrases are found only as whole words. */
static void add_word(plain_form *form, dj_slice word)
{
    if (!word.len || form->len + word.len + 2 > sizeof form->text)
        return;
    if (!form->len)
        form->text[form->len++] = ' ';
    memcpy(form->text + form->len, word.ptr, word.len);
    form->len += word.len;
    form->text[form->len++] = ' ';
}

static unsigned add_plain_word(plain_form *form, dj_slice word)
{
    const entry *known = look_up(word);
    add_word(form, known->replaced ? known->replacement : word);
    return known->classes;
}

static uint64_t bits_named(const named_bits *names, dj_slice list)
{
    uint64_t bits = 0;
    for (dj_slice name; dj_take_field(&name, &list, ',');) {
        const named_bits *row = names;
        while (row->name && !dj_slice_equal(name, dj_slice_of(row->name)))
            row++;
        assert(row->name);
        bits |= row->bits;
    }
    return bits;
}

static void read_rows(const char *path, void (*read_row)(dj_slice label, dj_slice rest))
{
    dj_slice text = dj_embedded_find(dj_kb_files, dj_slice_of(path))->bytes;
    for (dj_slice line, label; dj_take_line(&line, &text);)
        if (dj_take_field(&label, &line, '\t') && !dj_slice_starts(label, DJ_S("#")))
            read_row(label, line);
}

static void read_words(dj_slice label, dj_slice rest)
{
    unsigned classes = bits_named(CLASS_NAMES, label);
    dj_slice replacement = {0};
    dj_take_field(&replacement, &rest, '\t');
    for (dj_slice word; dj_take_word(&word, &rest);) {
        uint32_t *number = dj_map_at(&tables.numbers, &tables.arena, dj_word_key(word));
        if (!*number) {
            (void)DJ_PUSH(&tables.arena, &tables.entries);
            *number = tables.entries.count;
        }
        entry *known = &tables.entries.items[*number - 1];
        known->classes |= classes;
        if (!dj_slice_equal(replacement, DJ_S("="))) {
            known->replaced = true;
            known->replacement =
                dj_slice_equal(replacement, DJ_S("-")) ? (dj_slice){0} : replacement;
        }
    }
}

/* A filler would vanish from a phrase, and a verb would stand for all of its class. */
static inline bool keeps_its_meaning(dj_slice word)
{
    const entry *known = look_up(word);
    return !known->replaced || (known->replacement.len && known->replacement.ptr[0] != '<');
}

/* Adds one phrase for each way of choosing from the {a|b} groups of `pattern`. */
static void add_phrases(dj_cues cues, dj_slice pattern)
{
    size_t open = dj_slice_find_char(pattern, '{'), close = dj_slice_find_char(pattern, '}');
    if (open == DJ_NOWHERE) {
        plain_form form = {.len = 0};
        for (dj_slice word; dj_take_word(&word, &pattern);) {
            assert(keeps_its_meaning(word));
            add_plain_word(&form, word);
        }
        *DJ_PUSH(&tables.arena, &tables.forms) =
            dj_arena_copy(&tables.arena, (dj_slice){form.text, form.len});
        *DJ_PUSH(&tables.arena, &tables.cues) = cues;
        return;
    }
    dj_slice before = dj_slice_range(pattern, 0, open), after = dj_slice_from(pattern, close + 1);
    dj_slice choices = dj_slice_range(pattern, open + 1, close);
    for (dj_slice choice; dj_take_field(&choice, &choices, '|');)
        add_phrases(cues, dj_arena_format(&tables.arena, "%.*s%.*s%.*s", DJ_FMT(before),
                                          DJ_FMT(choice), DJ_FMT(after)));
}

static void read_phrases(dj_slice label, dj_slice rest)
{
    dj_cues cues = bits_named(CUE_NAMES, label);
    for (dj_slice pattern; dj_take_field(&pattern, &rest, ';');)
        add_phrases(cues, pattern);
}

static void build_tables(void)
{
    read_rows("kb/fix/words.tsv", read_words);
    read_rows("kb/fix/cues.tsv", read_phrases);
    tables.phrases = dj_phrases_new(&tables.arena, tables.forms.items, tables.forms.count);
}

unsigned dj_vocabulary_of(dj_slice word)
{
    pthread_once(&tables.once, build_tables);
    return look_up(word)->classes;
}

/* Gives the cues that come from the kinds of words, and adds their classes to `*classes`. */
static dj_cues put_in_plain_form(plain_form *form, unsigned *classes, dj_slice clause)
{
    dj_cues cues = 0;
    add_word(form, DJ_S("^"));
    size_t bare = form->len, before_name = 0;
    for (dj_word word; dj_word_take(&word, &clause);) {
        if (word.kind == DJ_WORD_VERSION && before_name)
            form->len = before_name; /* "numpy 1.26" is a version as "1.26" is */
        size_t before = form->len;
        unsigned own = 0;
        if (word.kind == DJ_WORD_PLAIN)
            own = add_plain_word(form, word.text);
        else
            add_word(form, dj_slice_of(PLACEHOLDERS[word.kind]));
        bool is_name = word.kind <= DJ_WORD_CODE && !(own & DJ_VOCABULARY_COMMON);
        before_name = !is_name || word.pause ? 0 : before_name ? before_name : before;
        *classes |= own;
        if (dj_word_is_concrete(&word))
            cues |= DJ_CUE_CONCRETE;
        if (word.kind == DJ_WORD_LINK || word.kind == DJ_WORD_CHANGE)
            cues |= DJ_CUE_LINK;
        if (word.pause && form->len > bare && clause.len)
            add_word(form, DJ_S(","));
    }
    add_word(form, DJ_S("$"));
    return cues;
}

typedef struct {
    size_t start, end;
    dj_cues cues;
    bool hides, hides_all; /* the shorter phrases inside it */
} find;

typedef struct {
    plain_form form;
    find finds[MOST_FINDS];
    size_t count;
} clause_finds;

static void hide_contained(clause_finds *clause, const find *outer)
{
    for (find *inner = clause->finds; inner < clause->finds + clause->count; inner++)
        if (inner->start >= outer->start && inner->end <= outer->end &&
            inner->end - inner->start < outer->end - outer->start)
            inner->cues &= outer->hides_all ? 0 : ~EXCLUSIVE;
}

/* Whether a phrase with `cue` comes at most `reach` words before `target`, with no pause between.
 */
static bool follows(const clause_finds *clause, const find *target, dj_cues cue, size_t reach)
{
    for (const find *other = clause->finds; other < clause->finds + clause->count; other++) {
        if (!(other->cues & cue) || other->start >= target->start)
            continue;
        size_t words = 0;
        for (size_t at = other->end; at <= target->start && words <= reach; at++)
            words += clause->form.text[at] == ',' ? reach + 1 : clause->form.text[at] == ' ';
        if (words <= reach)
            return true;
    }
    return false;
}

/* A success may be denied ("has not fixed it"), or only expected ("should fix it"). */
static dj_cues in_context(const clause_finds *clause, const find *found)
{
    dj_cues cues = found->cues;
    bool denied = (cues & (SUCCESS | DJ_CUE_REMEDY | DJ_CUE_CAUSE | DJ_CUE_COST)) &&
                  follows(clause, found, DJ_CUE_NOT, NOT_REACH - !(cues & SUCCESS));
    if (denied)
        return cues & SUCCESS & ~DJ_CUE_WORKS ? DJ_CUE_FAILED
               : cues & DJ_CUE_WORKS          ? DJ_CUE_BROKEN
                                              : 0;
    dj_cues verdicts = SUCCESS | DJ_CUES_FAILURE;
    if ((cues & verdicts) && follows(clause, found, DJ_CUE_HEDGE, HEDGE_REACH))
        return (cues & (~verdicts | DJ_CUE_RELEASED)) | (cues & SUCCESS ? DJ_CUE_EXPECTED : 0);
    return cues;
}

dj_cues dj_cues_of(dj_slice text)
{
    pthread_once(&tables.once, build_tables);
    clause_finds clause;
    clause.form.len = clause.count = 0;
    unsigned classes = 0;
    dj_cues cues = put_in_plain_form(&clause.form, &classes, dj_slice_range(text, 0, LONGEST_FORM));

    dj_slice form = {clause.form.text, clause.form.len};
    for (dj_phrase_scan scan = dj_phrases_scan(tables.phrases, form);
         clause.count < MOST_FINDS && dj_phrases_next(&scan);) {
        dj_cues found = tables.cues.items[scan.index];
        clause.finds[clause.count++] =
            (find){scan.start, scan.end, found, !found || (found & EXCLUSIVE), !found};
    }
    for (size_t i = 0; i < clause.count; i++)
        if (clause.finds[i].hides)
            hide_contained(&clause, &clause.finds[i]);
    for (size_t i = 0; i < clause.count; i++)
        cues |= in_context(&clause, &clause.finds[i]);
    if (classes & DJ_VOCABULARY_ACTION)
        cues |= DJ_CUE_ACTION;
    if ((classes & DJ_VOCABULARY_ALSO) && (cues & DJ_CUE_CHOICES))
        cues |= DJ_CUE_ALTERNATIVE;
    return cues;
}
