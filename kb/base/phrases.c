#include "kb/base/phrases.h"

#include <pthread.h>
#include <stdatomic.h>

/* Set in a transition that leads to a state where some phrase ends. */
static const uint32_t FINDS = 1U << 31;

/* A state is named by the offset of its row in `next`, and a phrase by its index plus one. */
struct dj_phrases {
    uint8_t column[256]; /* 0 for every byte that is in no phrase */
    uint32_t columns;
    uint32_t *next;
    uint32_t *first_phrase; /* by row: the longest phrase that ends here */
    uint32_t *next_phrase;  /* by phrase: the next that ends wherever this one does */
    uint32_t *length;       /* by phrase */
};

static size_t assign_columns(dj_phrases *set, const dj_slice *phrases, size_t count)
{
    size_t bytes = 0;
    set->columns = 1;
    for (size_t i = 0; i < count; i++) {
        bytes += phrases[i].len;
        for (size_t at = 0; at < phrases[i].len; at++) {
            uint8_t *column = &set->column[(uint8_t)dj_lower(phrases[i].ptr[at])];
            if (!*column)
                *column = (uint8_t)set->columns++;
        }
    }
    for (int c = 'A'; c <= 'Z'; c++)
        set->column[c] = set->column[(uint8_t)dj_lower((char)c)];
    return bytes;
}

/* Returns the number of rows used. Equal phrases end up chained in the order given. */
static uint32_t build_trie(dj_phrases *set, const dj_slice *phrases, size_t count)
{
    uint32_t rows = 1;
    for (size_t i = count; i-- > 0;) {
        uint32_t state = 0;
        for (size_t at = 0; at < phrases[i].len; at++) {
            uint32_t *next = &set->next[state + set->column[(uint8_t)phrases[i].ptr[at]]];
            if (!*next)
                *next = rows++ * set->columns;
            state = *next;
        }
        if (state == 0)
            continue;
        set->length[i + 1] = (uint32_t)phrases[i].len;
        set->next_phrase[i + 1] = set->first_phrase[state / set->columns];
        set->first_phrase[state / set->columns] = (uint32_t)i + 1;
    }
    return rows;
}

/* Appends the phrases of the state's longest proper suffix; true if it now has any. */
static bool inherit_phrases(dj_phrases *set, uint32_t state, uint32_t suffix)
{
    uint32_t *first = &set->first_phrase[state / set->columns];
    uint32_t *link = first;
    while (*link)
        link = &set->next_phrase[*link];
    *link = set->first_phrase[suffix / set->columns];
    return *first != 0;
}

/* Breadth first, so that a state's suffix is complete before the state borrows from it. */
static void complete_transitions(dj_phrases *set, uint32_t rows)
{
    struct {
        uint32_t state, suffix;
    } *queue = dj_malloc(rows * sizeof *queue);
    for (uint32_t head = 0, tail = 1; head < tail; head++) {
        for (uint32_t column = 0; column < set->columns; column++) {
            uint32_t *next = &set->next[queue[head].state + column];
            uint32_t fallback = head ? set->next[queue[head].suffix + column] : 0;
            if (!*next) {
                *next = fallback;
                continue;
            }
            queue[tail].state = *next;
            queue[tail++].suffix = fallback & ~FINDS;
            if (inherit_phrases(set, *next, fallback & ~FINDS))
                *next |= FINDS;
        }
    }
    free(queue);
}

const dj_phrases *dj_phrases_new(dj_arena *arena, const dj_slice *phrases, size_t count)
{
    dj_phrases *set = DJ_NEW(arena, dj_phrases, 1);
    size_t most_rows = assign_columns(set, phrases, count) + 1;
    set->next = DJ_NEW(arena, uint32_t, most_rows * set->columns);
    set->first_phrase = DJ_NEW(arena, uint32_t, most_rows);
    set->next_phrase = DJ_NEW(arena, uint32_t, count + 1);
    set->length = DJ_NEW(arena, uint32_t, count + 1);
    complete_transitions(set, build_trie(set, phrases, count));
    return set;
}

const dj_phrases *dj_phrase_table_get(dj_phrase_table *table)
{
    static pthread_mutex_t building = PTHREAD_MUTEX_INITIALIZER;
    const dj_phrases *built = atomic_load(&table->built);
    if (built)
        return built;
    pthread_mutex_lock(&building);
    if (!atomic_load(&table->built)) {
        dj_slice *phrases = DJ_NEW(&table->arena, dj_slice, table->count);
        for (size_t i = 0; i < table->count; i++) {
            const void *row = (const char *)table->rows + i * table->row_size;
            phrases[i] = dj_slice_of(*(const char *const *)row);
        }
        atomic_store(&table->built, dj_phrases_new(&table->arena, phrases, table->count));
    }
    pthread_mutex_unlock(&building);
    return atomic_load(&table->built);
}

dj_phrase_scan dj_phrases_scan(const dj_phrases *phrases, dj_slice text)
{
    return (dj_phrase_scan){.phrases = phrases, .text = text};
}

bool dj_phrases_next(dj_phrase_scan *scan)
{
    const dj_phrases *set = scan->phrases;
    if (!scan->pending) {
        const uint8_t *text = (const uint8_t *)scan->text.ptr;
        uint32_t state = scan->state;
        size_t at = scan->end;
        while (at < scan->text.len && !(state & FINDS))
            state = set->next[state + set->column[text[at++]]];
        scan->state = state & ~FINDS;
        scan->end = at;
        if (!(state & FINDS))
            return false;
        scan->pending = set->first_phrase[scan->state / set->columns];
    }
    scan->index = scan->pending - 1;
    scan->start = scan->end - set->length[scan->pending];
    scan->pending = set->next_phrase[scan->pending];
    return true;
}

void dj_phrases_skip_to(dj_phrase_scan *scan, size_t offset)
{
    scan->state = scan->pending = 0;
    scan->end = DJ_MIN(offset, scan->text.len);
}

static bool splits_word(dj_slice text, size_t at)
{
    return at > 0 && at < text.len && dj_is_word(text.ptr[at - 1]) && dj_is_word(text.ptr[at]);
}

bool dj_phrases_at_word_edges(const dj_phrase_scan *scan)
{
    return !splits_word(scan->text, scan->start) && !splits_word(scan->text, scan->end);
}
