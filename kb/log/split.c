/* From a text to its rows: line ends of every kind, a terminal's wrapping, and Markdown's fences.
 */
#include "kb/base/pattern.h"
#include "kb/base/text.h"
#include "kb/log/row.h"
#include "kb/log/scan.h"

enum {
    LONGEST_ROW = 4096,
    NARROWEST_TERMINAL = 60,
    WIDEST_TERMINAL = 256,
    LARGEST_WRAPPED_TEXT = 64 * 1024, /* what is copied from a screen is short */
    LINE_HEAD = 6
};

static bool begins_character(char c)
{
    return ((unsigned char)c & 0xC0) != 0x80;
}

static size_t columns_of(dj_slice line)
{
    return line.len < NARROWEST_TERMINAL || line.len > 2 * WIDEST_TERMINAL
               ? line.len
               : dj_count_of(line, begins_character);
}

/* Whether `next` reads as the rest of `line`, not as a line in its own right. */
static bool may_continue(dj_slice line, dj_slice next)
{
    static dj_pattern fresh = DJ_PATTERN(
        "^(?:\\s*$|\\s{2}|\\t|```|[-=*_+|]{3}|[|>│]|#\\d|\\d+: |at \\S+ ?\\(|File \"|Traceback |\\[?\\d{4}-\\d\\d-|[IWEF]\\d{4} |\\[rank"
        "|[\\w.]*(?:Error|Exception): |(?i:error|warning|note|info)[: ]|[^\\s:]+:\\d+:\\d+: |No (?:locals|symbol))");
    return !dj_slice_starts(next, dj_slice_range(line, 0, LINE_HEAD)) &&
           !dj_pattern_find(NULL, &fresh, next);
}

static bool is_usual_width(size_t width)
{
    return width == 72 || width == 80 || width == 100 || width == 120 || width == 132;
}

/*
 * The width that a terminal broke the lines at: one that lines of different endings share, and
 * that next to none exceed. Paragraphs around the paste may, and do not count.
 */
static size_t find_wrap_width(dj_slice text)
{
    uint16_t lines[WIDEST_TERMINAL + 2] = {0};
    dj_slice line;
    for (dj_slice rest = text; dj_take_line(&line, &rest);)
        lines[DJ_MIN(columns_of(line), (size_t)WIDEST_TERMINAL + 1)]++;
    size_t width = WIDEST_TERMINAL;
    size_t longer = lines[width + 1];
    for (; width >= NARROWEST_TERMINAL; longer += lines[width--])
        if (lines[width] > 2 * longer && (lines[width] >= 2 || is_usual_width(width)))
            break;
    size_t breaks = 0;
    char ending = '\0';
    dj_slice last = {0};
    for (dj_slice rest = text; width >= NARROWEST_TERMINAL && dj_take_line(&line, &rest);
         last = line) {
        if (last.len >= width && columns_of(last) == width && last.ptr[last.len - 1] != ending &&
            may_continue(last, line)) {
            ending = last.ptr[last.len - 1];
            breaks += !dj_among(ending, ".,");
        }
    }
    return breaks >= (is_usual_width(width) ? 1 : 2) ? width : 0;
}

dj_splitter dj_splitter_new(dj_arena *arena, dj_slice text)
{
    return (dj_splitter){.arena = arena,
                         .rest = text,
                         .wrap_width =
                             text.len <= LARGEST_WRAPPED_TEXT ? find_wrap_width(text) : 0};
}

static void join_wrapped(dj_splitter *s)
{
    dj_buf joined = dj_buf_new(LARGEST_WRAPPED_TEXT);
    dj_slice last = s->line;
    dj_slice next;
    for (dj_slice rest = s->rest; columns_of(last) == s->wrap_width && dj_take_line(&next, &rest) &&
                                  may_continue(s->line, next);
         last = next) {
        dj_buf_add(&joined, last);
        s->rest = rest;
        s->end_number++;
    }
    if (joined.len) {
        dj_buf_add(&joined, last);
        s->line = dj_buf_finish(&joined, s->arena);
    }
}

static bool take_line(dj_splitter *s)
{
    if (!dj_take_line(&s->line, &s->rest))
        return false;
    s->number = ++s->end_number;
    if (s->wrap_width)
        join_wrapped(s);
    return true;
}

/* An endless line is cut where it does least harm: at an escaped line end, else at a space. */
static size_t cut_point(dj_slice head)
{
    for (size_t at = head.len - 1; at > head.len / 2; at--)
        if (head.ptr[at] == 'n' && head.ptr[at - 1] == '\\' && head.ptr[at - 2] != '\\')
            return at + 1;
    size_t cut = dj_slice_find_last_char(head, ' ');
    return cut != DJ_NOWHERE && cut > head.len / 2 ? cut : head.len;
}

/* Up to a carriage return. `*rewritten` says whether more of the line follows that. */
static dj_slice take_segment(dj_slice *line, bool *rewritten)
{
    dj_slice head = dj_text_head(*line, LONGEST_ROW);
    size_t end = dj_slice_find_char(head, '\r');
    *rewritten = end != DJ_NOWHERE && end + 1 < line->len;
    if (end == DJ_NOWHERE)
        end = head.len < line->len && head.len > LINE_HEAD ? cut_point(head) : head.len;
    dj_slice segment = dj_slice_range(*line, 0, end);
    *line = dj_slice_from(*line, end + (dj_at(*line, end) == '\r' || end == 0));
    return segment;
}

static bool is_progress(dj_slice segment)
{
    return dj_slice_find_char(segment, '%') != DJ_NOWHERE || dj_slice_has(segment, DJ_S("/s")) ||
           dj_slice_has(segment, DJ_S("ETA"));
}

static bool take_piece(dj_row *out, dj_splitter *s)
{
    while (!dj_take_field(&out->text, &s->pieces, '\n')) {
        if (!s->line.len && !take_line(s))
            return false;
        bool rewritten = false;
        out->text = take_segment(&s->line, &rewritten);
        out->cues = dj_cues_in(out->text);
        if (rewritten && !(out->cues & DJ_CUES_OF_FAILURE) && is_progress(out->text))
            continue;
        dj_slice plain = dj_unmangle(s->arena, out->text, out->cues);
        if (plain.ptr == out->text.ptr)
            return true;
        s->pieces = plain;
    }
    out->cues = dj_cues_in(out->text);
    return true;
}

static bool is_backtick(char c)
{
    return c == '`';
}

static bool in_language_name(char c)
{
    return dj_is_word(c) || dj_among(c, "+-# ");
}

/* People also begin and end their paste on the fence's own line. */
static void take_fences(dj_splitter *s, dj_row *row)
{
    const size_t longest_language = 14;
    dj_slice text = row->text;
    bool opens = dj_slice_starts(text, DJ_S("```")) ||
                 (dj_slice_equal(text, DJ_S("~~~")) && row->indent == 0);
    if (opens) {
        text = dj_slice_from(text, DJ_MAX(dj_run_end(text, 0, is_backtick), 3));
        if (text.len <= longest_language && dj_run_end(text, 0, in_language_name) == text.len)
            text.len = 0;
        s->fenced = !s->fenced;
    }
    row->fenced = s->fenced;
    bool closes = dj_slice_ends(text, DJ_S("```"));
    if (closes) {
        text.len = dj_run_start(text, text.len, SIZE_MAX, is_backtick);
        s->fenced ^= !dj_slice_has(text, DJ_S("```"));
    }
    if (opens || closes) {
        row->text = text;
        dj_row_strip(row);
    }
}

bool dj_splitter_next(dj_row *out, dj_splitter *splitter)
{
    for (;; splitter->after_blank = true) {
        *out = (dj_row){.after_blank = splitter->after_blank};
        if (!take_piece(out, splitter))
            return false;
        out->number = splitter->number;
        out->end_number = splitter->end_number;
        out->width = (uint16_t)DJ_MIN(out->text.len, (size_t)UINT16_MAX);
        dj_row_strip(out);
        take_fences(splitter, out);
        if (out->text.len) {
            splitter->after_blank = false;
            return true;
        }
    }
}
