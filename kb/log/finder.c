/* Decides which families a row may belong to: a sentence, a line of code and output differ. */
#include "kb/base/pattern.h"
#include "kb/log/families.h"
#include "kb/log/scan.h"

enum {
    LONGEST_HINT = 400,
    LONGEST_QUOTATION = 600,
    LONGEST_WORD = 16,
    FEWEST_QUOTED_WORDS = 3
};

/* A message that begins inside a quotation ends with it. */
static void cut_at_closing_quote(dj_message *message, dj_slice line)
{
    dj_slice before = dj_slice_range(line, 0, (size_t)(message->text.ptr - line.ptr));
    for (const char *quote = "`\""; *quote && !message->quoted; quote++) {
        size_t count = 0;
        for (size_t i = 0; i < before.len; i++)
            count += before.ptr[i] == *quote;
        if (count % 2 == 0)
            continue;
        size_t end = 0;
        for (size_t depth = 1; depth && end < message->text.len; end++) {
            if (message->text.ptr[end] == *quote)
                depth += dj_among(dj_at(message->text, end - 1), " (=") &&
                                 dj_at(message->text, end + 1) > ' '
                             ? 1
                             : -1;
            message->quoted = depth == 0;
        }
        message->text.len = end - message->quoted;
    }
}

static size_t plain_words(dj_slice text)
{
    size_t count = 0;
    for (dj_slice word; dj_take_word(&word, &text);)
        count += word.len > 1 && dj_run_end(word, 0, dj_is_alpha) + 1 >= word.len;
    return count;
}

static bool reads_as_error(dj_message *out, dj_slice text, bool is_announced)
{
    if (plain_words(text) < FEWEST_QUOTED_WORDS)
        return false;
    dj_row inner = {.text = dj_slice_trim(text), .cues = dj_cues_in(text)};
    if ((inner.cues & DJ_CUE_SPEECH) || dj_is_code(inner.text))
        return false;
    if (!dj_read_unmarked(out, &inner)) {
        if (!is_announced && !(inner.cues & (DJ_CUE_SYSTEM | DJ_CUE_TROUBLE)) &&
            !dj_read_hint(out, &inner))
            return false;
        *out = (dj_message){.text = inner.text, .weight = DJ_WEIGHT_LIKELY, .rows = 1};
    }
    out->quoted = true;
    return true;
}

/* What lies between the quote at `at` and its partner, which is no apostrophe; else nothing. */
static dj_slice quoted_at(dj_slice text, size_t at)
{
    char quote = text.ptr[at];
    for (size_t end = at + 1; end < DJ_MIN(text.len, at + LONGEST_QUOTATION); end++)
        if (text.ptr[end] == quote && !(quote == '\'' && dj_is_word(dj_at(text, end + 1))))
            return dj_slice_range(text, at + 1, end);
    return (dj_slice){0};
}

static bool leads_to_quote(char c)
{
    return dj_among(c, " :*`");
}

static dj_slice word_before(dj_slice text, size_t at)
{
    size_t end = dj_run_start(text, at, LONGEST_WORD, leads_to_quote);
    return dj_slice_range(text, dj_run_start(text, end, LONGEST_WORD, dj_is_alpha), end);
}

/* What a sentence quotes, or gives after "error:", or begins with a name in capitals. */
static bool read_quotation(dj_message *out, const dj_row *row)
{
    static dj_pattern coded = DJ_PATTERN("\\b[A-Z]{2}\\w* (?:error|failure)(?: \\d+)?: .+");
    dj_slice text = row->text;
    bool has_colon = false;
    for (size_t at = 0; at < text.len; at++) {
        char c = text.ptr[at];
        if (c == '`' || c == '"' || (c == '\'' && !dj_is_word(dj_at(text, at - 1)))) {
            dj_slice inner = quoted_at(text, at);
            if (reads_as_error(out, inner, dj_is_listed(word_before(text, at), "error exception")))
                return true;
            at += inner.len + (inner.len > 0);
        } else if (c == ':' && dj_at(text, at + 1) == ' ') {
            dj_captures found;
            if (!has_colon && dj_pattern_find(&found, &coded, text) &&
                reads_as_error(out, found.group[0], true))
                return true;
            has_colon = true;
            if (!dj_among(dj_at(text, at + 2), "`\"") &&
                dj_is_listed(word_before(text, at), "error message exception says with get got"))
                return reads_as_error(out, dj_slice_from(text, at + 2), false);
        }
    }
    if (!dj_read_status_name(out, row))
        return false;
    out->quoted = true;
    return true;
}

/* "0 failed", "checking for x... not found", a test that passes: trouble's words without it. */
static bool is_all_clear(dj_slice text)
{
    static dj_pattern clear = DJ_PATTERN(
        "^(?:✓|✔|√|ok\\b|PASS|\\[ *(?:OK|RUN|PASSED|\\+) *\\]|=== RUN|--- PASS|-- |checking |(?:should|it|test) |Exception (?:Codes|Note|Subtype):|Root Cause |note: |help: |= |\\* |- )"
        "|XFAIL|\\b(?i:skipped|skipping)\\b|(?:\\.\\.\\. ?(?:ok|yes|no)|PASSED|\\(\\d+ ?ms\\)|[;{]|\\?)$|(?<![\\d.])(?:0|[Nn]o) (?:fail|error)|(?i:fail(?:ed|ures?)|errors?)[:=] ?0\\b");
    return dj_pattern_find(NULL, &clear, text);
}

static bool read_by_level(dj_message *out, const dj_row *row)
{
    static dj_pattern words = DJ_PATTERN(
        "^(?![\\w ]{1,16}: (?:\\S+ ?){1,5}$|at |\\^|symbol|location).*?[A-Za-z]{2} +\\S*[A-Za-z]");
    bool complains = row->cues & DJ_CUES_OF_FAILURE;
    if (row->level < DJ_SEVERITY_WARNING ||
        (!complains && !dj_pattern_find(NULL, &words, row->text)))
        return false;
    int weight = row->level == DJ_SEVERITY_FATAL ? DJ_WEIGHT_CRASH
                 : complains                     ? DJ_WEIGHT_PLAIN
                                                 : DJ_WEIGHT_LIKELY;
    *out = (dj_message){.text = row->text, .weight = weight, .rows = 1};
    return true;
}

bool dj_is_technical(dj_slice text)
{
    static dj_pattern name = DJ_PATTERN(
        ": |[`\"]|\\B'|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|\\w_\\w|[a-z]\\.[a-z]{2}|\\w/\\w|\\w\\(");
    return dj_pattern_find(NULL, &name, text);
}

static bool read_output(dj_message *out, const dj_row *row, dj_row_context context)
{
    if (dj_read_unmarked(out, row))
        return row->level >= DJ_SEVERITY_WARNING || !is_all_clear(row->text);
    if (row->kind == DJ_LINE_ENVIRONMENT || row->level == DJ_SEVERITY_INFO ||
        context == DJ_AFTER_ERROR)
        return false;
    return read_by_level(out, row) ||
           (row->text.len <= LONGEST_HINT && dj_read_hint(out, row) && !is_all_clear(row->text));
}

static bool read_loosely(dj_message *out, const dj_row *row, dj_row_context context)
{
    if (row->level == DJ_SEVERITY_ERROR && dj_slice_starts(row->text, DJ_S("assert ")))
        return context != DJ_AFTER_ERROR && read_by_level(out, row);
    bool has_cue =
        (row->cues & (DJ_CUES_OF_FAILURE | DJ_CUE_PLACE)) || row->level >= DJ_SEVERITY_WARNING;
    if (!has_cue || dj_is_code(row->text))
        return dj_read_placed(out, row);
    bool is_bare = !row->fenced && !row->stamped;
    bool is_prose = row->kind == DJ_LINE_PROSE;
    if (row->kind == DJ_LINE_TEMPLATE || (is_bare && (row->cues & DJ_CUE_SPEECH)))
        return read_quotation(out, row);
    bool found = read_output(out, row, context);
    dj_message other;
    if ((!found || out->weight <= DJ_WEIGHT_PLAIN) && dj_read_placed(&other, row)) {
        *out = other;
        return true;
    }
    bool is_plain = found && out->role == DJ_ROLE_CAUSE && out->weight >= DJ_WEIGHT_LIKELY &&
                    dj_is_technical(out->text);
    if (is_prose && (!is_plain || (row->cues & DJ_CUE_STATUS)) && read_quotation(&other, row)) {
        *out = other;
        return true;
    }
    if (found)
        out->may_be_prose = is_prose && !is_plain;
    return found;
}

/* Not in a string that code prints; but people do note an error in a comment. */
static bool is_within_code(const dj_row *row, dj_slice message)
{
    static dj_pattern comment = DJ_PATTERN("(?://|#) +(?:\\S+:\\d+\\S* +){0,2}$");
    return row->kind != DJ_LINE_PROSE && dj_is_code(row->text) &&
           !dj_pattern_find(NULL, &comment,
                            dj_slice_range(row->text, 0, (size_t)(message.ptr - row->text.ptr)));
}

bool dj_message_find(dj_message *out, const dj_row *row, dj_row_context context)
{
    bool is_marked =
        (context == DJ_AFTER_TRACEBACK && dj_read_raised(out, row)) || dj_read_marked(out, row);
    if (is_marked && out->text.ptr > row->text.ptr) {
        if (is_within_code(row, out->text))
            return false;
        cut_at_closing_quote(out, row->text);
    }
    if (!is_marked && !read_loosely(out, row, context))
        return false;
    bool has_status =
        (row->cues & (DJ_CUE_STATUS | DJ_CUE_ASSERT)) && out->weight >= DJ_WEIGHT_PLAIN;
    if (row->level == DJ_SEVERITY_WARNING && !has_status)
        out->role = DJ_ROLE_WARNING;
    return true;
}
