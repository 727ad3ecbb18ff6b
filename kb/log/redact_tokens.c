/* The table of shapes, and the secrets that are one word long. */
#include "kb/base/phrases.h"
#include "kb/log/redactor.h"

static bool in_credential(char c)
{
    return dj_in_base64(c) || dj_among(c, "_-.~%");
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
    at = dj_run_end(text, at, dj_in_token);
    while (dj_at(text, at) == '.' && dj_in_token(dj_at(text, at + 1)))
        at = dj_run_end(text, at + 1, dj_in_token);
    return at;
}

static bool has_phrase_case(const dj_redactor *r, dj_secret_cue cue)
{
    return dj_slice_starts(dj_slice_from(r->text, cue.start), dj_slice_of(cue.phrase));
}

/* The start of the word at `at`. An endless word is not read again from each phrase inside it. */
static dj_slice head_at(dj_redactor *r, size_t at, bool (*member)(char))
{
    if (at < r->read_to)
        return (dj_slice){0};
    dj_slice near = dj_slice_range(r->text, at, at + DJ_SECRET_REACH);
    dj_slice head = dj_slice_range(near, 0, dj_run_end(near, 0, member));
    if (head.len == DJ_SECRET_REACH)
        r->read_to = at + head.len / 2;
    return head;
}

/* A prefix that nothing but a token has. */
static void sure_token(dj_redactor *r, dj_secret_cue cue)
{
    if (!has_phrase_case(r, cue))
        return;
    dj_slice head =
        dj_slice_range(r->text, cue.end,
                       token_end(dj_slice_range(r->text, 0, cue.end + DJ_SECRET_REACH), cue.end));
    if (head.len >= cue.shortest && looks_generated(head))
        dj_redactor_hide(r, cue.start, token_end(r->text, cue.end));
}

/* A prefix that names also have: hf_hub_download, sk-learn, npm_config_cache. */
static void likely_token(dj_redactor *r, dj_secret_cue cue)
{
    if (!has_phrase_case(r, cue) || !dj_begins_word(r->text, cue.start))
        return;
    dj_slice head = head_at(r, cue.end, dj_in_token);
    size_t longest = 0;
    for (size_t at = 0, stop = 0; at < head.len; at = stop + 1) {
        stop = dj_run_end(head, at, dj_is_alnum);
        longest = DJ_MAX(longest, stop - at);
    }
    bool mixed = dj_count_of(head, dj_is_upper) * 5 >= head.len && dj_count_of(head, dj_is_lower);
    if (head.len >= cue.shortest && (longest >= cue.shortest || mixed) && looks_generated(head))
        dj_redactor_hide(r, cue.start, token_end(r->text, cue.end));
}

static bool in_key_id(char c)
{
    return dj_is_upper(c) || dj_is_digit(c);
}

static void aws_key_id(dj_redactor *r, dj_secret_cue cue)
{
    size_t stop =
        dj_run_end(dj_slice_range(r->text, 0, cue.end + DJ_SECRET_REACH), cue.end, in_key_id);
    if (has_phrase_case(r, cue) && dj_begins_word(r->text, cue.start) &&
        stop - cue.end == cue.shortest)
        dj_redactor_hide(r, cue.start, stop);
}

static void json_web_token(dj_redactor *r, dj_secret_cue cue)
{
    if (!has_phrase_case(r, cue) || !dj_begins_word(r->text, cue.start))
        return;
    dj_slice near = dj_slice_range(r->text, 0, cue.end + DJ_SECRET_REACH);
    size_t dot = dj_run_end(near, cue.end, dj_in_token);
    if (dot - cue.end >= DJ_SECRET_REACH ||
        (dot - cue.end >= cue.shortest && dj_at(near, dot) == '.' &&
         dj_in_token(dj_at(near, dot + 1))))
        dj_redactor_hide(r, cue.start, token_end(r->text, cue.end));
}

static bool in_user_info(char c)
{
    return (unsigned char)c > ' ' && !dj_among(c, "/\\\"<>`");
}

/* scheme://name:password@host, where the password may itself hold an at sign. */
static void url_password(dj_redactor *r, dj_secret_cue cue)
{
    dj_slice authority =
        dj_slice_range(r->text, cue.end, dj_run_end(r->text, cue.end, in_user_info));
    size_t at_sign = dj_slice_find_last_char(authority, '@');
    if (at_sign == DJ_NOWHERE)
        return;
    dj_slice info = dj_slice_range(authority, 0, at_sign);
    size_t colon = dj_slice_find_char(info, ':');
    if (colon == DJ_NOWHERE && info.len >= cue.shortest && dj_count_of(info, dj_is_digit))
        dj_redactor_hide(r, cue.end, cue.end + at_sign);
    else if (colon != DJ_NOWHERE && colon + 1 < at_sign && !dj_among(info.ptr[colon + 1], "${"))
        dj_redactor_hide(r, cue.end + colon + 1, cue.end + at_sign);
}

static void credential_at(dj_redactor *r, size_t at, size_t shortest)
{
    dj_slice head = head_at(r, at, in_credential);
    size_t digits = dj_count_of(head, dj_is_digit);
    size_t upper = dj_count_of(head, dj_is_upper);
    bool mixed = upper * 4 >= head.len && dj_count_of(head, dj_is_lower) * 4 >= head.len;
    if (head.len < shortest || dj_among(dj_at(head, 0), "/.~%") || is_camel_case(head) ||
        (!digits && !mixed))
        return;
    if (!looks_generated(head) || dj_at(r->text, at + head.len) == '(')
        return;
    size_t stop = dj_run_end(r->text, at, in_credential);
    while (r->text.ptr[stop - 1] == '.')
        stop--;

    dj_redactor_hide(r, at, stop);
}

static void bearer(dj_redactor *r, dj_secret_cue cue)
{
    if (dj_begins_word(r->text, cue.start))
        credential_at(r, cue.end, cue.shortest);
}

static bool in_quoting(char c)
{
    return dj_is_blank(c) || dj_among(c, "\"'\\");
}

/* After a name: where its value begins, or DJ_NOWHERE if it is given none. */
static size_t value_start(dj_slice text, size_t at)
{
    text = dj_slice_range(text, 0, at + DJ_SECRET_REACH);
    at = dj_run_end(text, at, in_quoting);
    if (!dj_among(dj_at(text, at), "=:") || dj_among(dj_at(text, at + 1), "=:"))
        return DJ_NOWHERE;
    return dj_run_end(text, at + 1, in_quoting);
}

static void authorization(dj_redactor *r, dj_secret_cue cue)
{
    size_t at = value_start(r->text, cue.end);
    if (at == DJ_NOWHERE)
        return;
    size_t stop = dj_run_end(dj_slice_range(r->text, 0, at + DJ_SECRET_REACH), at, dj_is_alpha);
    if (dj_at(r->text, stop) == ' ' &&
        dj_is_listed(dj_slice_range(r->text, at, stop), "basic bearer token negotiate apikey"))
        at = stop + 1;
    credential_at(r, at, cue.shortest);
}

/* A value with no shape of its own, known by the name that it is given to. */
static void named_value(dj_redactor *r, dj_secret_cue cue)
{
    size_t at = value_start(r->text, cue.end);
    bool is_flag = dj_at(r->text, cue.start - 1) == '-' && dj_at(r->text, cue.end) == ' ';
    if (at != DJ_NOWHERE || is_flag)
        credential_at(r, at == DJ_NOWHERE ? cue.end + 1 : at, cue.shortest);
}

static bool in_password(char c)
{
    return (unsigned char)c > ' ' && !dj_among(c, "\"'`\\,;&()<>[]{}/");
}

static void password(dj_redactor *r, dj_secret_cue cue)
{
    size_t at = value_start(r->text, cue.end);
    if (at == DJ_NOWHERE)
        return;
    dj_slice value = head_at(r, at, in_password);
    if (value.len >= cue.shortest && dj_count_of(value, dj_is_digit) && dj_at(value, 0) != '$' &&
        !dj_slice_starts(value, DJ_S("0x")) && dj_at(r->text, at + value.len) != '(')
        dj_redactor_hide(r, at, dj_run_end(r->text, at, in_password));
}

static const struct shape {
    const char *phrase;
    void (*redact)(dj_redactor *r, dj_secret_cue cue);
    size_t shortest;
} shapes[] = {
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
    {"PRIVATE KEY-", dj_redact_private_key, 0},
    {"PRIVATE KEY BLOCK-", dj_redact_private_key, 0},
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
    {"/home", dj_redact_home_folder, 0},
    {"\\home", dj_redact_home_folder, 0},
    {"/Users", dj_redact_home_folder, 0},
    {"\\Users", dj_redact_home_folder, 0},
    {"\\Documents and Settings", dj_redact_home_folder, 0},
};

void dj_redact_shapes(dj_redactor *r)
{
    static dj_phrase_table table = DJ_PHRASE_TABLE(shapes);
    dj_phrase_scan scan = dj_phrases_scan(dj_phrase_table_get(&table), r->text);
    while (dj_phrases_next(&scan)) {
        const struct shape *shape = &shapes[scan.index];
        shape->redact(r, (dj_secret_cue){shape->phrase, scan.start, scan.end, shape->shortest});
        if (r->copied > scan.end)
            dj_phrases_skip_to(&scan, r->copied);
    }
}
