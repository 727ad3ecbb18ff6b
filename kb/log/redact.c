/*
 * One pass of an automaton finds the fixed phrase that each shape begins with or stands beside,
 * and that shape's function looks around it. None looks further than a fixed reach unless it
 * takes what it has read, so the whole stays linear.
 */
#include "kb/log/redact.h"

#include "kb/base/phrases.h"
#include "kb/base/text.h"
#include "kb/log/scan.h"

#define REDACTED DJ_S("[REDACTED]")
#define SOME_USER DJ_S("user")

enum {
    REACH = 256,
    MOST_PASSES = 8,
    WORST_GROWTH = 10,
    LONGEST_USER_NAME = 64,
    SHORTEST_KEY_PIECE = 16, /* right after the marker, or after another piece */
    SHORTEST_KEY_LINE = 40,  /* after a header or a line's prefix */
    LONGEST_KEY_GAP = 200
};

typedef struct {
    dj_slice text;
    dj_buf out;
    size_t copied; /* what lies before this is in `out` */
    size_t seen;   /* and what lies before this needs no second look */
    bool found_secret;
} redactor;

typedef struct shape shape;
struct shape {
    const char *phrase;
    void (*redact)(redactor *r, const shape *kind, size_t start, size_t end);
    size_t shortest; /* of the secret, the phrase aside */
};

static void replace(redactor *r, size_t start, size_t end, dj_slice with)
{
    if (start < r->copied || dj_slice_equal(dj_slice_range(r->text, start, end), with))
        return;
    dj_buf_add(&r->out, dj_slice_range(r->text, r->copied, start));
    dj_buf_add(&r->out, with);
    r->copied = end;
    r->seen = DJ_MAX(r->seen, end);
}

static void hide(redactor *r, size_t start, size_t end)
{
    size_t before = r->copied;
    replace(r, start, end, REDACTED);
    r->found_secret |= r->copied != before;
}

static bool in_token(char c)
{
    return dj_is_word(c) || c == '-';
}

static bool in_base64(char c)
{
    return dj_is_alnum(c) || c == '+' || c == '/' || c == '=';
}

static bool in_credential(char c)
{
    return in_base64(c) || dj_among(c, "_-.~%");
}

static bool in_colour(char c)
{
    return dj_is_digit(c) || c == ';';
}

/* A word also begins after `\n`, `%3D`, and a colour code whose escape byte was lost. */
static bool begins_word(dj_slice text, size_t at)
{
    char last = dj_at(text, at - 1);
    if (!dj_is_alnum(last) || dj_at(text, at - 2) == '\\' || dj_at(text, at - 3) == '%')
        return true;
    return dj_among(last, "mK") &&
           dj_at(text, dj_run_start(text, at - 1, REACH, in_colour) - 1) == '[';
}

/* Names are words joined by underscores or capitals; generated values change class far more. */
static bool looks_generated(dj_slice value)
{
    size_t upper = dj_count_of(value, dj_is_upper);
    size_t lower = dj_count_of(value, dj_is_lower);
    size_t digits = dj_count_of(value, dj_is_digit);
    size_t joints = value.len - upper - lower - digits;
    return joints * 8 <= value.len || digits * 5 >= value.len ||
           (upper * 4 >= value.len && lower * 4 >= value.len);
}

static bool is_camel_case(dj_slice value)
{
    size_t upper = dj_count_of(value, dj_is_upper);
    return upper > 1 && upper * 4 < value.len && dj_count_of(value, dj_is_digit) == 0;
}

/* Tokens may have dotted parts, as JWTs and the long form of GitHub's ghs_ do. */
static size_t token_end(dj_slice text, size_t at)
{
    at = dj_run_end(text, at, in_token);
    while (dj_at(text, at) == '.' && in_token(dj_at(text, at + 1)))
        at = dj_run_end(text, at + 1, in_token);
    return at;
}

static bool has_phrase_case(const redactor *r, const shape *kind, size_t start)
{
    return dj_slice_starts(dj_slice_from(r->text, start), dj_slice_of(kind->phrase));
}

/* A prefix that nothing but a token has. */
static void sure_token(redactor *r, const shape *kind, size_t start, size_t end)
{
    if (!has_phrase_case(r, kind, start))
        return;
    dj_slice head =
        dj_slice_range(r->text, end, token_end(dj_slice_range(r->text, 0, end + REACH), end));
    if (head.len >= kind->shortest && looks_generated(head))
        hide(r, start, token_end(r->text, end));
}

/* A prefix that names also have: hf_hub_download, sk-learn, npm_config_cache. */
static void likely_token(redactor *r, const shape *kind, size_t start, size_t end)
{
    if (!has_phrase_case(r, kind, start) || !begins_word(r->text, start))
        return;
    dj_slice near = dj_slice_range(r->text, 0, end + REACH);
    dj_slice head = dj_slice_range(near, end, dj_run_end(near, end, in_token));
    size_t longest = 0;
    for (size_t at = 0, stop = 0; at < head.len; at = stop + 1) {
        stop = dj_run_end(head, at, dj_is_alnum);
        longest = DJ_MAX(longest, stop - at);
    }
    bool mixed = dj_count_of(head, dj_is_upper) * 5 >= head.len && dj_count_of(head, dj_is_lower);
    if (head.len >= kind->shortest && (longest >= kind->shortest || mixed) && looks_generated(head))
        hide(r, start, token_end(r->text, end));
}

static bool in_key_id(char c)
{
    return dj_is_upper(c) || dj_is_digit(c);
}

static void aws_key_id(redactor *r, const shape *kind, size_t start, size_t end)
{
    size_t stop = dj_run_end(dj_slice_range(r->text, 0, end + REACH), end, in_key_id);
    if (has_phrase_case(r, kind, start) && begins_word(r->text, start) &&
        stop - end == kind->shortest)
        hide(r, start, stop);
}

static void json_web_token(redactor *r, const shape *kind, size_t start, size_t end)
{
    if (!has_phrase_case(r, kind, start) || !begins_word(r->text, start))
        return;
    dj_slice near = dj_slice_range(r->text, 0, end + REACH);
    size_t dot = dj_run_end(near, end, in_token);
    if (dot - end >= REACH ||
        (dot - end >= kind->shortest && dj_at(near, dot) == '.' && in_token(dj_at(near, dot + 1))))
        hide(r, start, token_end(r->text, end));
}

static bool in_user_info(char c)
{
    return (unsigned char)c > ' ' && !dj_among(c, "/\\\"<>`");
}

/* scheme://name:password@host, where the password may itself hold an at sign. */
static void url_password(redactor *r, const shape *kind, size_t start, size_t end)
{
    (void)start;
    dj_slice authority = dj_slice_range(r->text, end, dj_run_end(r->text, end, in_user_info));
    size_t at_sign = dj_slice_find_last_char(authority, '@');
    if (at_sign == DJ_NOWHERE)
        return;
    dj_slice info = dj_slice_range(authority, 0, at_sign);
    size_t colon = dj_slice_find_char(info, ':');
    if (colon == DJ_NOWHERE && info.len >= kind->shortest && dj_count_of(info, dj_is_digit))
        hide(r, end, end + at_sign);
    else if (colon != DJ_NOWHERE && colon + 1 < at_sign && !dj_among(info.ptr[colon + 1], "${"))
        hide(r, end + colon + 1, end + at_sign);
}

static void credential_at(redactor *r, size_t at, size_t shortest, bool needs_digit)
{
    dj_slice near = dj_slice_range(r->text, 0, at + REACH);
    dj_slice head = dj_slice_range(near, at, dj_run_end(near, at, in_credential));
    size_t digits = dj_count_of(head, dj_is_digit);
    size_t upper = dj_count_of(head, dj_is_upper);
    bool mixed = upper * 4 >= head.len && dj_count_of(head, dj_is_lower) * 4 >= head.len;
    if (head.len < shortest || dj_among(head.ptr[0], "/.~%") || is_camel_case(head) ||
        (needs_digit && !digits && !mixed))
        return;
    size_t stop = dj_run_end(r->text, at, in_credential);
    while (r->text.ptr[stop - 1] == '.')
        stop--;
    if (dj_at(r->text, stop) != '(' && (!needs_digit || looks_generated(head)))
        hide(r, at, stop);
}

static void bearer(redactor *r, const shape *kind, size_t start, size_t end)
{
    if (begins_word(r->text, start))
        credential_at(r, end, kind->shortest, true);
}

static bool in_quoting(char c)
{
    return dj_is_blank(c) || dj_among(c, "\"'\\");
}

/* After a name: where its value begins, or DJ_NOWHERE if it is given none. */
static size_t value_start(dj_slice text, size_t at)
{
    text = dj_slice_range(text, 0, at + REACH);
    at = dj_run_end(text, at, in_quoting);
    if (!dj_among(dj_at(text, at), "=:") || dj_among(dj_at(text, at + 1), "=:"))
        return DJ_NOWHERE;
    return dj_run_end(text, at + 1, in_quoting);
}

static void authorization(redactor *r, const shape *kind, size_t start, size_t end)
{
    (void)start;
    size_t at = value_start(r->text, end);
    if (at == DJ_NOWHERE)
        return;
    size_t stop = dj_run_end(dj_slice_range(r->text, 0, at + REACH), at, dj_is_alpha);
    if (dj_at(r->text, stop) == ' ' &&
        dj_is_listed(dj_slice_range(r->text, at, stop), "basic bearer token negotiate apikey"))
        at = stop + 1;
    credential_at(r, at, kind->shortest, true);
}

/* A value with no shape of its own, known by the name that it is given to. */
static void named_value(redactor *r, const shape *kind, size_t start, size_t end)
{
    size_t at = value_start(r->text, end);
    bool is_flag = dj_at(r->text, start - 1) == '-' && dj_at(r->text, end) == ' ';
    if (at != DJ_NOWHERE || is_flag)
        credential_at(r, at == DJ_NOWHERE ? end + 1 : at, kind->shortest, true);
}

static bool in_password(char c)
{
    return (unsigned char)c > ' ' && !dj_among(c, "\"'`\\,;&()<>[]{}/");
}

static void password(redactor *r, const shape *kind, size_t start, size_t end)
{
    (void)start;
    size_t at = value_start(r->text, end);
    if (at == DJ_NOWHERE)
        return;
    dj_slice near = dj_slice_range(r->text, 0, at + REACH);
    dj_slice value = dj_slice_range(near, at, dj_run_end(near, at, in_password));
    if (value.len >= kind->shortest && dj_count_of(value, dj_is_digit) && value.ptr[0] != '$' &&
        !dj_slice_starts(value, DJ_S("0x")) && dj_at(near, at + value.len) != '(')
        hide(r, at, dj_run_end(r->text, at, in_password));
}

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
    at = dj_run_end(text, at, in_base64);
    while (dj_at(text, at) == '\\' && dj_at(text, at + 1) == '/')
        at = dj_run_end(text, at + 1, in_base64);
    return at;
}

/* Hides the lines of a key one by one, for it may be cut short or have a prefix on each. */
static void key_body(redactor *r, size_t at)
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
            hide(r, at, stop);
            last_piece = stop;
            began = true;
        }
        at = DJ_MAX(stop, at + 1);
    }
}

static bool in_key_body(char c)
{
    return in_base64(c) || between_key_pieces(c);
}

static bool in_key_label(char c)
{
    return in_key_id(c) || c == ' ';
}

static bool is_dash(char c)
{
    return c == '-';
}

/* A key that has lost its head is known by the long lines just before its closing marker. */
static void headless_key(redactor *r, size_t marker)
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

static void private_key(redactor *r, const shape *kind, size_t start, size_t end)
{
    (void)kind;
    size_t label = dj_run_start(r->text, start, REACH, in_key_label);
    dj_slice words = dj_slice_range(r->text, label, start);
    if (dj_slice_has(words, DJ_S("BEGIN")))
        key_body(r, dj_run_end(r->text, end, is_dash));
    else if (dj_slice_has(words, DJ_S("END")))
        headless_key(r, dj_run_start(r->text, label, REACH, is_dash));
}

static bool in_user_name(char c)
{
    return in_token(c) || !dj_is_ascii(c) || dj_among(c, ".@~");
}

static bool in_spaced_user_name(char c)
{
    return in_user_name(c) || c == ' ' || c == '\'';
}

static void user_name_at(redactor *r, size_t at, bool may_have_spaces)
{
    size_t stop = dj_run_end(r->text, at, in_user_name);
    dj_slice near = dj_slice_range(r->text, 0, at + LONGEST_USER_NAME);
    size_t spaced = may_have_spaces ? dj_run_end(near, stop, in_spaced_user_name) : stop;
    if (stop > at && spaced > stop && dj_at(near, spaced) == near.ptr[at - 1] &&
        in_user_name(near.ptr[spaced - 1]) &&
        dj_count_of(dj_slice_range(near, at, spaced), dj_is_blank) <= 2)
        stop = spaced;
    while (stop > at && r->text.ptr[stop - 1] == '.')
        stop--;
    dj_slice name = dj_slice_range(r->text, at, stop);
    if (name.len && name.ptr[0] != '.' && !dj_is_listed(name, "linuxbrew shared public default"))
        replace(r, at, stop, SOME_USER);
}

static bool in_path(char c)
{
    return in_user_name(c) || c == '/';
}

/* Not a folder of a web address, nor of a relative path such as src/home/index.js. */
static bool in_absolute_path(dj_slice text, size_t slash)
{
    if (begins_word(text, slash))
        return true;
    size_t start = dj_run_start(text, slash, SIZE_MAX, in_token);
    if (dj_at(text, start) == '-')
        return true;
    for (int folders = 0; folders < 4 && dj_at(text, start - 1) == '/'; folders++) {
        if (!in_path(dj_at(text, start - 2)))
            return true;
        start = dj_run_start(text, start - 1, SIZE_MAX, in_token);
    }
    return false;
}

static void home_folder(redactor *r, const shape *kind, size_t start, size_t end)
{
    (void)kind;
    dj_slice text = r->text;
    if (!dj_is_slash(dj_at(text, end)))
        return;
    size_t name = dj_run_end(dj_slice_range(text, 0, end + 8), end, dj_is_slash);
    bool is_home = dj_lower(text.ptr[start + 1]) == 'h';
    size_t root = dj_run_start(text, start, 8, dj_is_slash);
    bool on_drive = dj_at(text, root - 1) == ':' && dj_is_alpha(dj_at(text, root - 2)) &&
                    begins_word(text, root - 2);
    bool on_windows = on_drive || text.ptr[start] == '\\';
    if (on_windows ||
        (text.ptr[start + 1] == (is_home ? 'h' : 'U') && in_absolute_path(text, start)))
        user_name_at(r, name, on_windows && !is_home);
}

static const shape shapes[] = {
    /* Forges and package registries */
    {"ghp_", sure_token, 20},
    {"gho_", sure_token, 20},
    {"ghu_", sure_token, 20},
    {"ghs_", sure_token, 20},
    {"ghr_", sure_token, 20},
    {"github_pat_", sure_token, 20},
    {"glpat-", sure_token, 16},
    {"glrt-", sure_token, 16},
    {"gldt-", sure_token, 16},
    {"glptt-", sure_token, 16},
    {"ATBB", likely_token, 24},
    {"ATATT3", sure_token, 40},
    {"npm_", likely_token, 30},
    {"pypi-Ag", sure_token, 30},
    {"dckr_pat_", sure_token, 20},
    /* Clouds and services */
    {"AKIA", aws_key_id, 16},
    {"ASIA", aws_key_id, 16},
    {"AIza", likely_token, 30},
    {"ya29.", sure_token, 20},
    {"GOCSPX-", sure_token, 20},
    {"dop_v1_", sure_token, 40},
    {"hvs.", likely_token, 24},
    {"xoxb-", sure_token, 20},
    {"xoxp-", sure_token, 20},
    {"xoxa-", sure_token, 20},
    {"xapp-1-", sure_token, 20},
    {"sk_live_", sure_token, 16},
    {"rk_live_", sure_token, 16},
    {"hooks.slack.com/services/", bearer, 20},
    /* Model hubs and model APIs */
    {"hf_", likely_token, 30},
    {"api_org_", likely_token, 30},
    {"sk-", likely_token, 20},
    {"gsk_", likely_token, 40},
    {"r8_", likely_token, 30},
    {"xai-", likely_token, 40},
    {"nvapi-", sure_token, 30},
    {"wandb_v1_", sure_token, 30},
    /* Standard forms */
    {"eyJ", json_web_token, 7},
    {"://", url_password, 32},
    {"bearer ", bearer, 12},
    {"authorization", authorization, 8},
    {"PRIVATE KEY-", private_key, 0},
    {"PRIVATE KEY BLOCK-", private_key, 0},
    /* Values known by their names */
    {"token", named_value, 20},
    {"secret", named_value, 16},
    {"secret_key", named_value, 16},
    {"access_key", named_value, 16},
    {"accesskey", named_value, 16},
    {"accountkey", named_value, 16},
    {"api_key", named_value, 16},
    {"api-key", named_value, 16},
    {"apikey", named_value, 16},
    {"amz-signature", named_value, 32},
    {"&sig", named_value, 32},
    {"password", password, 6},
    {"passwd", password, 6},
    /* Home folders */
    {"/home", home_folder, 0},
    {"\\home", home_folder, 0},
    {"/Users", home_folder, 0},
    {"\\Users", home_folder, 0},
    {"\\Documents and Settings", home_folder, 0},
};

static bool is_parameter_byte(char c)
{
    return c >= ' ' && c <= '?';
}

static bool in_command_string(char c)
{
    return (unsigned char)c >= ' ';
}

/* The length of the sequence that begins with ESC: ECMA-48's CSI, OSC, or a short escape. */
static size_t escape_length(dj_slice text)
{
    char kind = dj_at(text, 1);
    if (kind == ']') {
        size_t stop = dj_run_end(text, 2, in_command_string);
        if (dj_at(text, stop) == '\a')
            return stop + 1;
        return dj_at(text, stop) == '\x1B' ? stop : 2;
    }
    size_t final = kind == '[' || dj_among(kind, "()") ? 2 : 1;
    if (kind == '[')
        final = dj_run_end(text, final, is_parameter_byte);
    return final + (dj_at(text, final) >= '0' && dj_at(text, final) <= '~');
}

static dj_slice without_escapes(dj_arena *arena, dj_slice text)
{
    size_t escape = dj_slice_find_char(text, '\x1B');
    if (escape == DJ_NOWHERE)
        return text;
    dj_buf out = dj_buf_new(text.len);
    for (; escape != DJ_NOWHERE; escape = dj_slice_find_char(text, '\x1B')) {
        dj_buf_add(&out, dj_slice_range(text, 0, escape));
        text = dj_slice_from(text, escape + escape_length(dj_slice_from(text, escape)));
    }
    dj_buf_add(&out, text);
    return dj_buf_finish(&out, arena);
}

/* True if it hid a secret: what stood around one may read differently once it is gone. */
static bool redact_once(dj_slice *text, dj_arena *arena)
{
    static dj_phrase_table table = DJ_PHRASE_TABLE(shapes);
    redactor r = {.text = *text, .out = dj_buf_new(text->len * WORST_GROWTH)};
    dj_phrase_scan scan = dj_phrases_scan(dj_phrase_table_get(&table), *text);
    while (dj_phrases_next(&scan)) {
        shapes[scan.index].redact(&r, &shapes[scan.index], scan.start, scan.end);
        if (r.seen > scan.end)
            dj_phrases_skip_to(&scan, r.seen);
    }
    if (r.copied) {
        dj_buf_add(&r.out, dj_slice_from(*text, r.copied));
        *text = dj_buf_finish(&r.out, arena);
    }
    return r.found_secret;
}

dj_slice dj_redact(dj_arena *arena, dj_slice text)
{
    text = without_escapes(arena, dj_text_repair(arena, text));
    for (int pass = 0; pass < MOST_PASSES && redact_once(&text, arena); pass++) {
    }
    return text;
}
