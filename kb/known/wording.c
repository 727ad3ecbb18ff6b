#include "kb/known/wording.h"

enum {
    MIN_ANCHOR = 6,
    MIN_LETTERS = 8, /* each end of the line counts as one */
    MAX_SOURCE = 400,
    MAX_PIECES = 8,
    MAX_PADDING = 160, /* between two letters: a wrap in a box has spaces on both sides */
    MAX_WORD = 200,
    MAX_STRETCH = 300,
    MAX_STRETCH_BREAKS = 2
};

/* The sign in "exit code -9", and not the hyphen in "utf-8" or "--9". */
static bool is_minus(dj_slice text, size_t at)
{
    return text.ptr[at] == '-' && at + 1 < text.len && dj_is_digit(text.ptr[at + 1]) &&
           (at == 0 || (!dj_is_alnum(text.ptr[at - 1]) && text.ptr[at - 1] != '-'));
}

static bool counts(dj_slice text, size_t at)
{
    return dj_is_alnum(text.ptr[at]) || is_minus(text, at);
}

static dj_slice anchor_of(const dj_wording *wording)
{
    dj_slice longest = {0};
    DJ_EACH (piece, &wording->pieces) {
        dj_slice run;
        for (dj_slice rest = piece->letters; dj_take_field(&run, &rest, '-');)
            if (run.len > longest.len)
                longest = run;
    }
    /* Messages tend to start alike and end differently. */
    return dj_slice_from(longest, longest.len - DJ_MIN(longest.len, (size_t)DJ_MAX_ANCHOR));
}

dejalog_status dj_wording_parse(dj_wording *out, dj_arena *arena, dj_slice source)
{
    if (source.len > MAX_SOURCE)
        return dj_fail(DEJALOG_INVALID, "a pattern is longer than %d bytes", MAX_SOURCE);
    *out = (dj_wording){.source = source,
                        .starts_line = dj_slice_starts(source, DJ_S("^")),
                        .ends_line = dj_slice_ends(source, DJ_S("$"))};
    size_t total = (size_t)out->starts_line + out->ends_line;
    char *letters = dj_arena_bytes(arena, source.len + 1);
    dj_wording_piece *piece = DJ_PUSH(arena, &out->pieces);
    piece->letters.ptr = letters;
    for (size_t at = 0; at < source.len; at++) {
        dj_slice rest = dj_slice_from(source, at);
        bool is_stretch = dj_slice_starts(rest, DJ_S("...")) || dj_slice_starts(rest, DJ_S("…"));
        if (is_stretch || source.ptr[at] == '*') {
            if (piece->letters.len)
                piece = DJ_PUSH(arena, &out->pieces);
            piece->letters.ptr = letters;
            if (piece->hole != DJ_HOLE_STRETCH)
                piece->hole = is_stretch ? DJ_HOLE_STRETCH : DJ_HOLE_WORD;
        } else if (counts(source, at)) {
            *letters++ = dj_lower(source.ptr[at]);
            piece->letters.len++;
            total++;
        }
    }
    out->anchor = anchor_of(out);
    if (out->pieces.count > MAX_PIECES)
        return dj_fail(DEJALOG_INVALID, "the pattern \"%.*s\" has more than %d variable parts",
                       DJ_FMT(source), MAX_PIECES - 1);
    if (out->anchor.len < MIN_ANCHOR || total < MIN_LETTERS)
        return dj_fail(DEJALOG_INVALID,
                       "the pattern \"%.*s\" would match nearly everything: it needs %d letters or "
                       "digits, %d of them with no * or ... between",
                       DJ_FMT(source), MIN_LETTERS, MIN_ANCHOR);
    return DEJALOG_OK;
}

/* The end of `letters` if they start exactly at `at`, else 0. */
static size_t match_letters(dj_slice letters, dj_slice text, size_t at, int64_t *steps)
{
    for (size_t i = 0; i < letters.len; i++, at++) {
        size_t breaks = 0;
        for (size_t from = at; i && at < text.len && !counts(text, at); at++) {
            breaks += text.ptr[at] == '\n';
            if (--*steps < 0 || breaks > 1 || at - from > MAX_PADDING)
                return 0;
        }
        if (--*steps < 0 || at >= text.len || dj_lower(text.ptr[at]) != letters.ptr[i])
            return 0;
    }
    return at;
}

static bool ends_word(dj_slice text, size_t at)
{
    return at >= text.len || !dj_is_alnum(text.ptr[at]);
}

/* In a log that was put into a JSON string, a line starts after the two characters "\n". */
static bool starts_word(dj_slice text, size_t at)
{
    return at == 0 || !dj_is_alnum(text.ptr[at - 1]) ||
           (at > 1 && text.ptr[at - 1] == 'n' && text.ptr[at - 2] == '\\');
}

/* The end of the piece's first appearance beyond its hole, else 0. */
static size_t match_after_hole(const dj_wording_piece *piece, bool is_last, dj_slice text,
                               size_t from, int64_t *steps)
{
    bool is_word = piece->hole == DJ_HOLE_WORD;
    size_t limit = DJ_MIN(text.len, from + (is_word ? MAX_WORD : MAX_STRETCH));
    size_t breaks = 0;
    enum {
        BEFORE,
        INSIDE,
        BEYOND
    } word = BEFORE;
    for (size_t at = from; at < limit && breaks <= (is_word ? 1 : MAX_STRETCH_BREAKS); at++) {
        size_t end = match_letters(piece->letters, text, at, steps);
        if (end && (!is_last || ends_word(text, end)))
            return end;
        char c = text.ptr[at];
        breaks += c == '\n';
        if (is_word && word == BEYOND && dj_is_alnum(c))
            break;
        if (dj_is_alnum(c))
            word = INSIDE;
        else if (word == INSIDE && (c == ' ' || c == '\t'))
            word = BEYOND;
    }
    return 0;
}

static size_t match_at(const dj_wording *wording, dj_slice text, size_t start, int64_t *steps)
{
    const dj_wording_piece *pieces = wording->pieces.items;
    size_t count = wording->pieces.count;
    if (pieces[0].hole == DJ_HOLE_NONE && !starts_word(text, start))
        return 0;
    size_t end = match_letters(pieces[0].letters, text, start, steps);
    for (size_t i = 1; end && i < count && pieces[i].letters.len; i++)
        end = match_after_hole(&pieces[i], i + 1 == count, text, end, steps);
    return count > 1 || ends_word(text, end) ? end : 0;
}

/* Whether only punctuation and spaces lie between `at` and the line's end in that direction. */
static bool is_at_edge(dj_slice text, size_t at, int direction)
{
    for (size_t left = MAX_PADDING; left && at < text.len && !dj_is_alnum(text.ptr[at]); left--) {
        if (text.ptr[at] == '\n')
            return true;
        at += (size_t)direction;
    }
    return at >= text.len;
}

bool dj_wording_find(dj_slice *out, const dj_wording *wording, dj_slice text, size_t start,
                     int64_t *steps)
{
    for (; start < text.len && --*steps > 0; start++) {
        size_t end = match_at(wording, text, start, steps);
        if (end && (!wording->starts_line || is_at_edge(text, start - 1, -1)) &&
            (!wording->ends_line || is_at_edge(text, end, 1))) {
            *out = dj_slice_range(text, start, end);
            return true;
        }
    }
    return false;
}
