/*
 * Not a Markdown parser's job: threads saved as text have no fences or quote marks, a parser runs
 * a pasted traceback into the paragraph before it, and passages must be quoted as they were typed.
 */
#include "kb/fix/pieces.h"

#include "kb/fix/commands.h"
#include "kb/fix/lines.h"

enum {
    SHORTEST_QUOTE = 16,
    SHORTEST_UNMARKED_QUOTE = 40, /* two people may well write the same short line */
    SHORTEST_WRAPPED_LINE = 50,
    LINES_SAMPLED = 12,
    FENCE_LENGTH = 3,
    LONGEST_SENTENCE = 12 /* clauses */
};

typedef struct {
    dj_pieces *pieces;
    dj_arena *arena;
    int position;
    size_t first; /* of this post's pieces */
    dj_slice rest;
    uint32_t line;
    dj_opening opens; /* for the next piece */
    bool growing;     /* the last piece is code or output with no fence, and may take more lines */
    const dj_log *log;
    size_t log_line; /* the first of the log's lines that is not yet passed */
} reader;

static bool next_line(dj_slice *out, reader *r)
{
    r->line++;
    return dj_take_line(out, &r->rest);
}

static dj_slice peek_line(dj_slice rest)
{
    dj_slice line = {0};
    dj_take_line(&line, &rest);
    return dj_slice_trim(line);
}

static dj_slice through(dj_slice first, dj_slice last)
{
    return (dj_slice){first.ptr, (size_t)(last.ptr - first.ptr) + last.len};
}

static dj_piece *add_piece(reader *r, dj_piece_kind kind, dj_slice text)
{
    dj_piece *piece = DJ_PUSH(r->arena, r->pieces);
    *piece = (dj_piece){
        .kind = kind, .opens = r->opens, .text = text, .line = r->line, .position = r->position};
    r->opens = DJ_OPENS_LINE;
    r->growing = false;
    return piece;
}

static bool log_calls_it_output(reader *r)
{
    if (!r->log)
        return false;
    while (r->log_line < r->log->lines.count && r->log->lines.items[r->log_line].number < r->line)
        r->log_line++;
    if (r->log_line == r->log->lines.count || r->log->lines.items[r->log_line].number != r->line)
        return false;
    dj_line_kind kind = r->log->lines.items[r->log_line].kind;
    return kind == DJ_LINE_ERROR || kind == DJ_LINE_FRAME;
}

static dj_slice take(dj_slice *rest, size_t length)
{
    dj_slice taken = dj_slice_range(*rest, 0, length);
    *rest = dj_slice_trim_start(dj_slice_from(*rest, length));
    return taken;
}

static void remember(reader *r, dj_slice text)
{
    if (text.len < SHORTEST_QUOTE)
        return;
    uint32_t *first = dj_map_at(&r->pieces->said, r->arena, dj_hash(text));
    if (!*first)
        *first = r->pieces->count + 1;
}

static uint32_t said_in_earlier_post(const reader *r, dj_slice text)
{
    uint32_t number = dj_map_get(&r->pieces->said, dj_hash(text));
    return number <= r->first ? number : 0;
}

static void add_sentence(reader *r, dj_slice sentence)
{
    bool question = dj_slice_has(dj_slice_from(sentence, DJ_MAX(sentence.len, 3) - 3), DJ_S("?"));
    remember(r, sentence);
    for (size_t clauses = 1; sentence.len; clauses++) {
        size_t length = clauses < LONGEST_SENTENCE ? dj_clause_length(sentence) : sentence.len;
        dj_piece *piece = add_piece(r, DJ_PIECE_CLAUSE, take(&sentence, length));
        piece->cues = dj_cues_of(piece->text) | (question && !sentence.len ? DJ_CUE_QUESTION : 0);
        r->opens = DJ_OPENS_CLAUSE;
    }
}

/* Joins to `line` the lines that an editor or a mail program wrapped it into. */
static dj_slice unwrap(reader *r, dj_slice line)
{
    for (dj_slice last = line; last.len >= SHORTEST_WRAPPED_LINE;) {
        char end = last.ptr[last.len - 1];
        last = peek_line(r->rest);
        if (!(dj_is_alpha(end) || end == ',') || !last.len || !dj_is_lower(last.ptr[0]) ||
            dj_is_command(last) || !dj_line_is_prose(last, false))
            break;
        line = through(line, last);
        next_line(&(dj_slice){0}, r);
    }
    return line;
}

static bool is_struck_out(dj_slice text)
{
    return dj_slice_starts(text, DJ_S("~~"));
}

static void add_prose(reader *r, dj_slice text, dj_slice marker, bool heading)
{
    uint32_t original = text.len >= SHORTEST_UNMARKED_QUOTE ? said_in_earlier_post(r, text) : 0;
    if (original) {
        add_piece(r, DJ_PIECE_QUOTE, text)->original = original;
        return;
    }
    size_t first = r->pieces->count;
    remember(r, text);
    for (dj_slice rest = unwrap(r, text); rest.len;) {
        if (is_struck_out(rest)) {
            size_t end = dj_slice_find(dj_slice_from(rest, 2), DJ_S("~~"));
            take(&rest, end == DJ_NOWHERE ? rest.len : end + 4);
            continue;
        }
        add_sentence(r, take(&rest, dj_sentence_length(rest)));
        r->opens = DJ_OPENS_SENTENCE;
    }
    r->opens = DJ_MAX(r->opens, DJ_OPENS_LINE);
    if (first < r->pieces->count) {
        r->pieces->items[first].marker = marker;
        r->pieces->items[first].heading = heading;
    }
}

static void add_quote(reader *r, dj_slice line)
{
    bool nested = dj_slice_starts(dj_slice_trim_start(dj_slice_from(line, 1)), DJ_S(">"));
    dj_slice text = dj_slice_trim(dj_slice_from(line, 1));
    dj_line_take_marker(&text);
    uint32_t original =
        nested ? 0 : said_in_earlier_post(r, dj_slice_range(text, 0, dj_sentence_length(text)));
    dj_piece *last = r->pieces->count > r->first ? &r->pieces->items[r->pieces->count - 1] : NULL;
    if (last && last->kind == DJ_PIECE_QUOTE && (!original || !last->original))
        last->original = DJ_MAX(last->original, original);
    else
        add_piece(r, DJ_PIECE_QUOTE, text)->original = original;
}

static bool reads_as_output(dj_slice block)
{
    dj_slice line;
    for (size_t i = 0; i < LINES_SAMPLED && dj_take_line(&line, &block); i++)
        if (dj_line_is_output(dj_slice_trim(line)))
            return true;
    return false;
}

/* Where a fence opens on this line and stays open; it may follow a sentence. */
static size_t find_fence(dj_slice line)
{
    if (dj_slice_starts(line, DJ_S("~~~")))
        return 0;
    size_t at = dj_slice_find(line, DJ_S("```"));
    if (at == DJ_NOWHERE)
        return at;
    size_t end = at;
    while (end < line.len && line.ptr[end] == '`')
        end++;
    return dj_slice_find_char(dj_slice_from(line, end), '`') == DJ_NOWHERE ? at : DJ_NOWHERE;
}

/* People also begin the code on the fence's own line, and end it on the code's last. */
static void add_fenced(reader *r, dj_slice opening)
{
    size_t length = FENCE_LENGTH;
    while (length < opening.len && opening.ptr[length] == opening.ptr[0])
        length++;
    dj_slice fence = dj_slice_range(opening, 0, length);
    dj_slice language = dj_slice_trim(dj_slice_from(opening, length));
    bool code_follows = dj_slice_find_char(language, ' ') != DJ_NOWHERE;
    dj_slice code = code_follows ? language : dj_slice_range(r->rest, 0, 0);
    dj_piece *piece = add_piece(r, DJ_PIECE_CODE, code);
    piece->marker = code_follows ? (dj_slice){0} : language;
    for (dj_slice line; next_line(&line, r);) {
        dj_slice bare = dj_slice_trim(line);
        bool closes = dj_slice_ends(bare, fence);
        if (dj_slice_starts(bare, fence))
            break;
        if (closes)
            line.len = (size_t)(bare.ptr - line.ptr) + bare.len - fence.len;
        piece->text = piece->text.len ? through(piece->text, line) : line;
        if (closes)
            break;
    }
    piece->text = dj_slice_trim_end(piece->text);
    if (!piece->text.len || reads_as_output(piece->text))
        piece->kind = DJ_PIECE_OUTPUT;
}

static void add_unfenced(reader *r, dj_piece_kind kind, dj_slice line)
{
    dj_piece *last = r->growing ? &r->pieces->items[r->pieces->count - 1] : NULL;
    if (last && (last->kind == kind || last->kind == DJ_PIECE_OUTPUT))
        last->text = through(last->text, line);
    else
        add_piece(r, kind, line);
    r->growing = true;
}

static bool take_heading(dj_slice *line)
{
    size_t level = 0;
    if (line->len > 4 && dj_slice_starts(*line, DJ_S("**")) &&
        dj_slice_find(dj_slice_from(*line, 2), DJ_S("**")) == line->len - 4)
        return true;
    while (level < line->len && line->ptr[level] == '#')
        level++;
    if (!level || level == line->len || line->ptr[level] != ' ')
        return false;
    *line = dj_slice_trim_start(dj_slice_from(*line, level));
    return true;
}

/* Pictures, lone tags, rules and check boxes. */
static bool is_furniture(dj_slice line)
{
    static const char *const starts[] = {"![",  "<img", "<details", "</",  "<summary", "<p>",
                                         "<br", "---",  "===",      "[ ]", "[x]",      "[X]"};
    if (dj_is_alnum(line.ptr[0]))
        return false;
    for (size_t i = 0; i < DJ_COUNT(starts); i++)
        if (dj_slice_starts(line, dj_slice_of(starts[i])))
            return true;
    return false;
}

static bool is_all_inline_code(dj_slice *code, dj_slice line)
{
    dj_word word;
    if (line.ptr[0] != '`' || !dj_word_take(&word, &line) || word.kind != DJ_WORD_CODE || line.len)
        return false;
    *code = word.text;
    return true;
}

static void add_text_line(reader *r, dj_slice raw)
{
    dj_slice line = dj_slice_trim(raw);
    const dj_piece *last = r->growing ? &r->pieces->items[r->pieces->count - 1] : NULL;
    bool continued = last && dj_slice_ends(dj_slice_trim_end(last->text), DJ_S("\\"));
    bool indented = line.ptr > raw.ptr;
    dj_slice marker = dj_line_take_marker(&line);
    bool heading = take_heading(&line);
    if (!line.len || (!continued && is_furniture(line)))
        r->growing = false;
    else if (continued)
        add_unfenced(r, DJ_PIECE_CODE, raw);
    else if (!marker.len && is_all_inline_code(&line, line))
        add_piece(r, dj_line_is_output(line) ? DJ_PIECE_OUTPUT : DJ_PIECE_CODE, line);
    else if (dj_line_is_output(line))
        add_unfenced(r, DJ_PIECE_OUTPUT, raw);
    else if (dj_is_command(line))
        add_unfenced(r, DJ_PIECE_CODE, marker.len ? line : raw);
    else if (dj_line_is_prose(line, !heading && !marker.len && last &&
                                        (indented || last->kind == DJ_PIECE_OUTPUT)) ||
             (marker.len && !last))
        add_prose(r, line, marker, heading);
    else
        add_unfenced(r, log_calls_it_output(r) ? DJ_PIECE_OUTPUT : DJ_PIECE_CODE, raw);
}

static void skip_hidden_comment(reader *r, dj_slice line)
{
    while (!dj_slice_has(line, DJ_S("-->")) && next_line(&line, r))
        continue;
    r->growing = false;
}

static void add_line(reader *r, dj_slice raw)
{
    dj_slice line = dj_slice_trim(raw);
    size_t fence = find_fence(line);
    if (!line.len) {
        r->opens = DJ_OPENS_PARAGRAPH;
        r->growing = false;
    } else if (line.ptr[0] == '>' && !dj_slice_starts(line, DJ_S(">>> "))) {
        add_quote(r, line);
        r->growing = false;
    } else if (dj_slice_starts(line, DJ_S("<!--"))) {
        skip_hidden_comment(r, line);
    } else if (fence != DJ_NOWHERE) {
        if (fence)
            add_text_line(r, dj_slice_range(line, 0, fence));
        add_fenced(r, dj_slice_from(line, fence));
    } else if (dj_line_opens_mail_tail(line)) {
        /* Below a history that is marked as quoted, the author may go on. */
        if (!dj_slice_starts(dj_slice_trim_start(r->rest), DJ_S(">")))
            r->rest.len = 0;
    } else {
        add_text_line(r, raw);
    }
}

/* Under "there are two ways:" each item of the list is a remedy of its own. */
static void mark_alternatives(dj_piece *first, const dj_piece *end)
{
    bool offered = false;
    for (dj_piece *piece = first; piece < end; piece++) {
        if (piece->kind != DJ_PIECE_CLAUSE || piece->opens < DJ_OPENS_LINE)
            continue;
        if (!piece->marker.len)
            offered = false;
        else if (piece > first && !offered)
            offered = (piece[-1].cues & DJ_CUE_CHOICES) && !piece[-1].marker.len;
        if (offered)
            piece->cues |= DJ_CUE_ALTERNATIVE | (piece->cues & DJ_CUE_ASK ? 0 : DJ_CUE_ADVICE);
    }
}

dj_span dj_pieces_read(dj_pieces *pieces, dj_arena *arena, int position, dj_slice body,
                       const dj_log *log)
{
    reader r = {.pieces = pieces,
                .arena = arena,
                .position = position,
                .first = pieces->count,
                .rest = body,
                .opens = DJ_OPENS_PARAGRAPH,
                .log = log};
    for (dj_slice line; next_line(&line, &r);)
        add_line(&r, line);
    if (pieces->count)
        mark_alternatives(pieces->items + r.first, pieces->items + pieces->count);
    return (dj_span){r.first, pieces->count};
}

dj_span dj_pieces_sentence(const dj_pieces *pieces, size_t at)
{
    dj_span span = {at, at + 1};
    while (pieces->items[span.first].opens == DJ_OPENS_CLAUSE)
        span.first--;
    while (span.end < pieces->count && pieces->items[span.end].opens == DJ_OPENS_CLAUSE)
        span.end++;
    return span;
}

dj_cues dj_pieces_cues(const dj_pieces *pieces, dj_span span)
{
    dj_cues cues = 0;
    for (size_t i = span.first; i < span.end; i++)
        cues |= pieces->items[i].cues;
    return cues;
}
