#include "kb/fix/quote.h"

#include "kb/fix/commands.h"

enum {
    LONGEST_FENCE = 8,
    LONGEST_LANGUAGE = 16,
    MARKUP_ROOM = 2 * LONGEST_FENCE + LONGEST_LANGUAGE + 16 /* and separators and the ellipsis */
};

typedef struct {
    dj_buf text;
    size_t limit;
} writer;

static size_t room_left(const writer *out)
{
    return out->limit - DJ_MIN(out->limit, out->text.len + MARKUP_ROOM);
}

/* The leading lines that fit, less any that a line which does not fit would continue. */
static dj_slice whole_commands(dj_slice code, size_t room)
{
    if (code.len <= room)
        return code;
    size_t kept = 0;
    dj_slice rest = code;
    for (dj_slice line; dj_take_line(&line, &rest) && code.len - rest.len <= room;)
        if (!dj_command_is_unfinished(dj_slice_trim_end(line)))
            kept = code.len - rest.len;
    return dj_slice_trim_end(dj_slice_range(code, 0, kept));
}

static bool add_block(writer *out, const dj_piece *piece)
{
    dj_slice code = whole_commands(piece->text, room_left(out));
    dj_slice fence = DJ_S("````````");
    size_t length = 3;
    while (length < LONGEST_FENCE && dj_slice_has(code, dj_slice_range(fence, 0, length)))
        length++;
    fence.len = length;
    if (!code.len || dj_slice_has(code, fence))
        return !piece->text.len;
    dj_slice language = piece->marker.len <= LONGEST_LANGUAGE ? piece->marker : (dj_slice){0};
    dj_buf_format(&out->text, "%s%.*s%.*s\n", out->text.len ? "\n\n" : "", DJ_FMT(fence),
                  DJ_FMT(language));
    for (dj_slice line, rest = code; dj_take_line(&line, &rest);)
        dj_buf_format(&out->text, "%.*s\n", DJ_FMT(line));
    dj_buf_add(&out->text, fence);
    return code.len == piece->text.len;
}

/* For a first sentence that is too long: the words that fit, outside any inline code. */
static dj_slice whole_words(dj_slice text, size_t room)
{
    size_t kept = 0;
    bool in_code = false;
    for (size_t at = 0; at < room && at < text.len; at++) {
        in_code ^= text.ptr[at] == '`';
        if (!in_code && text.ptr[at] == ' ')
            kept = at;
    }
    return dj_slice_range(text, 0, kept);
}

static bool add_clause(writer *out, const dj_piece *piece, const dj_piece *previous)
{
    dj_slice text = piece->text;
    if (!previous && piece->opens == DJ_OPENS_CLAUSE)
        dj_take_prefix(&text, DJ_S("or "));
    bool fits = text.len <= room_left(out);
    if (!fits && previous)
        return false;
    if (previous && previous->kind == DJ_PIECE_CLAUSE && piece->opens < DJ_OPENS_LINE)
        dj_buf_add_char(&out->text, ' ');
    else if (previous)
        dj_buf_add(&out->text, piece->marker.len && piece->opens == DJ_OPENS_LINE &&
                                       previous->kind == DJ_PIECE_CLAUSE
                                   ? DJ_S("\n")
                                   : DJ_S("\n\n"));
    if (piece->marker.len)
        dj_buf_format(&out->text, "%.*s ", DJ_FMT(piece->marker));
    text = fits ? text : whole_words(text, room_left(out));
    for (dj_slice line; dj_take_line(&line, &text);)
        dj_buf_format(&out->text, "%.*s%s", DJ_FMT(line), text.len ? " " : "");
    return fits;
}

dj_slice dj_quote_text(dj_arena *arena, const dj_pieces *pieces, dj_span passage, size_t limit)
{
    writer out = {dj_buf_new(limit), limit};
    const dj_piece *previous = NULL;
    for (size_t i = passage.first; i < passage.end; i++) {
        const dj_piece *piece = &pieces->items[i];
        if (piece->kind == DJ_PIECE_QUOTE)
            continue;
        if (!(piece->kind == DJ_PIECE_CLAUSE ? add_clause(&out, piece, previous)
                                             : add_block(&out, piece))) {
            dj_buf_add(&out.text, out.text.len ? DJ_S("\n\n\u2026") : DJ_S("\u2026"));
            break;
        }
        previous = piece;
    }
    return dj_buf_finish(&out.text, arena);
}

void dj_quote_add_commands(cJSON *object, dj_arena *arena, const dj_pieces *pieces, dj_span passage)
{
    dj_slices commands = {0};
    for (size_t i = passage.first; i < passage.end; i++)
        dj_commands_add(&commands, arena, &pieces->items[i]);
    dj_json_add_texts(object, "commands", &commands);
}
