/* Private keys in PEM's and PGP's armour: whole or cut short, quoted, prefixed or escaped. */
#include "kb/log/redactor.h"

enum {
    SHORTEST_KEY_PIECE = 16, /* right after the marker, or after another piece */
    SHORTEST_KEY_LINE = 40,  /* after a header or a line's prefix */
    LONGEST_KEY_GAP = 200
};

static bool between_key_pieces(char c)
{
    return dj_is_space(c) || dj_among(c, "\"'`>,#|\\");
}

/* Past white space, quoting and escaped line ends. */
static size_t skip_key_spacing(dj_slice text, size_t at)
{
    while (between_key_pieces(dj_at(text, at)))
        at += text.ptr[at] == '\\' && dj_among(dj_at(text, at + 1), "nrt") ? 2 : 1;
    return at;
}

static size_t key_piece_end(dj_slice text, size_t at)
{
    at = dj_run_end(text, at, dj_in_base64);
    while (dj_at(text, at) == '\\' && dj_at(text, at + 1) == '/')
        at = dj_run_end(text, at + 1, dj_in_base64);
    return at;
}

/* Hides the lines of a key one by one, for it may be cut short or have a prefix on each. */
static void key_body(dj_redactor *r, size_t at)
{
    size_t last_piece = at;
    bool adjoining = true;
    bool began = false;
    while (at < r->text.len && at - last_piece < LONGEST_KEY_GAP) {
        at = skip_key_spacing(r->text, at);
        if (dj_slice_starts(dj_slice_from(r->text, at), DJ_S("-----")))
            break;
        size_t stop = key_piece_end(r->text, at);
        dj_slice piece = dj_slice_range(r->text, at, stop);
        bool is_last =
            dj_slice_ends(piece, DJ_S("=")) ||
            dj_at(r->text, skip_key_spacing(r->text, stop)) == '-' ||
            (adjoining && dj_count_of(piece, dj_is_upper) > 2 && dj_count_of(piece, dj_is_lower));
        adjoining = piece.len >= (adjoining ? SHORTEST_KEY_PIECE : SHORTEST_KEY_LINE) ||
                    (began && is_last && dj_count_of(piece, dj_is_alpha) > 1);
        if (adjoining) {
            dj_redactor_hide(r, at, stop);
            last_piece = stop;
            began = true;
            if (piece.len < SHORTEST_KEY_PIECE)
                break;
        }
        at = DJ_MAX(stop, at + 1);
    }
}

static bool in_key_body(char c)
{
    return dj_in_base64(c) || between_key_pieces(c);
}

static bool in_key_label(char c)
{
    return dj_is_upper(c) || dj_is_digit(c) || c == ' ';
}

static bool is_dash(char c)
{
    return c == '-';
}

/* A key that has lost its head is known by the long lines just before its closing marker. */
static void headless_key(dj_redactor *r, size_t marker)
{
    size_t at = dj_run_start(r->text, marker, marker - DJ_MIN(marker, r->copied), in_key_body);
    while (at < marker) {
        at = skip_key_spacing(r->text, at);
        size_t stop = key_piece_end(r->text, at);
        if (stop - at >= SHORTEST_KEY_LINE)
            key_body(r, at);
        at = DJ_MAX(DJ_MAX(stop, at + 1), r->copied);
    }
}

void dj_redact_private_key(dj_redactor *r, dj_secret_cue cue)
{

    size_t label = dj_run_start(r->text, cue.start, DJ_SECRET_REACH, in_key_label);
    dj_slice words = dj_slice_range(r->text, label, cue.start);
    if (dj_slice_has(words, DJ_S("BEGIN")))
        key_body(r, dj_run_end(r->text, cue.end, is_dash));
    else if (dj_slice_has(words, DJ_S("END")))
        headless_key(r, dj_run_start(r->text, label, DJ_SECRET_REACH, is_dash));
}
