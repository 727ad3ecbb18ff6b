/* An answer for a terminal. It is written from the JSON, so a remote server's reads the same. */
#include "kb/match/match.h"

#include "kb/base/text.h"

#include <inttypes.h>

enum {
    MOST_ERRORS = 5,
    MOST_IN_FULL = 3,
    MOST_OTHER_FIXES = 3,
    MOST_WEAK = 3,
    LONGEST_LINE = 200,
    DATE_LENGTH = 10,
    LABEL_WIDTH = 9
};

static const char *const BOLD = "\033[1m";
static const char *const DIM = "\033[2m";
static const char *const RED = "\033[31m";
static const char *const GREEN = "\033[32m";
static const char *const YELLOW = "\033[33m";
static const char *const CYAN = "\033[36m";

typedef struct {
    dj_buf out;
    dj_arena *arena;
    bool colour;
} page;

static bool is(const cJSON *object, const char *key, const char *value)
{
    return dj_slice_equal(dj_json_get_text(object, key), dj_slice_of(value));
}

static void put(page *p, const char *style, dj_slice text)
{
    bool styled = p->colour && style && text.len;
    dj_buf_add(&p->out, dj_slice_of(styled ? style : NULL));
    for (dj_slice line; dj_take_line(&line, &text);) {
        dj_text_add_for_terminal(&p->out, line);
        dj_buf_add(&p->out, text.len ? DJ_S(" ") : DJ_S(""));
    }
    dj_buf_add(&p->out, styled ? DJ_S("\033[0m") : DJ_S(""));
}

static void end_line(page *p)
{
    dj_buf_add_char(&p->out, '\n');
}

static void start_row(page *p, const char *label)
{
    put(p, DIM, dj_arena_format(p->arena, "   %-*s", LABEL_WIDTH, label));
}

static void put_row(page *p, const char *label, const char *style, dj_slice text)
{
    if (text.len == 0)
        return;
    start_row(p, label);
    put(p, style, text);
    end_line(p);
}

/* `before` and the member, if there is one. */
static void put_member(page *p, const char *before, const cJSON *object, const char *key,
                       size_t most)
{
    dj_slice text = dj_text_head(dj_json_get_text(object, key), most);
    if (text.len) {
        put(p, NULL, dj_slice_of(before));
        put(p, NULL, text);
    }
}

static bool lists(const cJSON *texts, dj_slice wanted)
{
    const cJSON *text = NULL;
    cJSON_ArrayForEach (text, texts)
        if (dj_slice_equal(dj_json_text(text), wanted))
            return true;
    return false;
}

/* The "text" of a fix or an explanation. A line that is one of its commands stands out. */
static void put_quotation(page *p, const cJSON *passage)
{
    dj_slice text = dj_json_get_text(passage, "text");
    for (dj_slice line; dj_take_line(&line, &text);) {
        if (dj_slice_starts(dj_slice_trim(line), DJ_S("```")) || dj_slice_trim(line).len == 0)
            continue;
        start_row(p, "");
        put(p, DIM, DJ_S("| "));
        put(p, lists(dj_json_get(passage, "commands"), line) ? CYAN : NULL, line);
        end_line(p);
    }
}

/* Those that the quotation does not already show on lines of their own. */
static void put_commands(page *p, const cJSON *fix)
{
    const cJSON *command = NULL;
    dj_slice text = dj_arena_format(p->arena, "\n%s\n", dj_json_get_text(fix, "text").ptr);
    cJSON_ArrayForEach (command, dj_json_get(fix, "commands")) {
        dj_slice rest = dj_json_text(command);
        if (!dj_slice_has(text, dj_arena_format(p->arena, "\n%s\n", rest.ptr)))
            for (dj_slice line; dj_take_line(&line, &rest);)
                put_row(p, "copy", CYAN, line);
    }
}

static dj_slice short_text(page *p, const cJSON *object, const char *key)
{
    return dj_text_shorten(p->arena, dj_json_get_text(object, key), LONGEST_LINE);
}

static void put_errors(page *p, const cJSON *errors)
{
    const cJSON *error = NULL;
    int shown = 0;
    put(p, BOLD,
        cJSON_GetArraySize(errors) ? DJ_S("Errors") : DJ_S("No error was recognised in the text."));
    end_line(p);
    cJSON_ArrayForEach (error, errors) {
        if (shown++ == MOST_ERRORS)
            break;
        bool cause = is(error, "role", "cause");
        put(p, DIM,
            dj_arena_format(p->arena, "   line %-6" PRId64 " ", dj_json_get_int(error, "line")));
        put(p, cause ? RED : DIM,
            dj_arena_format(p->arena, "%-8.*s ", DJ_FMT(dj_json_get_text(error, "role"))));
        put(p, cause ? NULL : DIM, short_text(p, error, "text"));
        if (dj_json_get_int(error, "count") > 1)
            put(p, DIM,
                dj_arena_format(p->arena, " (%" PRId64 " times)", dj_json_get_int(error, "count")));
        end_line(p);
    }
}

static void put_heading(page *p, const cJSON *match, int place)
{
    const char *style = is(match, "level", "strong")   ? GREEN
                        : is(match, "level", "likely") ? YELLOW
                                                       : DIM;
    put(p, NULL, dj_arena_format(p->arena, "%d. ", place));
    put(p, style,
        dj_arena_format(
            p->arena, "[%.*s] ",
            DJ_FMT(dj_json_get_text(match, dj_match_is_useful(match) || is(match, "level", "weak")
                                               ? "level"
                                               : "role"))));
    put(p, BOLD, short_text(p, match, "title"));
    end_line(p);
    put(p, NULL, DJ_S("   "));
    put(p, NULL, dj_thread_id_shown(dj_json_get_text(match, "id")));
    put_member(p, ", ", match, "state", LONGEST_LINE);
    put_member(p, ", ", match, "created_at", DATE_LENGTH);
    put_member(p, ", a duplicate of ", match, "duplicate_of", LONGEST_LINE);
    int duplicates = cJSON_GetArraySize(dj_json_get(match, "duplicates"));
    if (duplicates)
        put(p, NULL,
            dj_arena_format(p->arena, ", %d duplicate%s", duplicates, duplicates == 1 ? "" : "s"));
    put_member(p, "  ", match, "url", SIZE_MAX);
    end_line(p);
}

static void put_remedy(page *p, const char *label, const cJSON *fix)
{
    start_row(p, label);
    put(p, is(fix, "status", "confirmed") ? GREEN : YELLOW, dj_json_get_text(fix, "status"));
    put_member(p, " by ", fix, "confirmed_by", LONGEST_LINE);
    if (!is(fix, "author", dj_json_get_text(fix, "confirmed_by").ptr))
        put_member(p, "; from ", fix, "author", LONGEST_LINE);
    put_member(p, ", ", fix, "date", DATE_LENGTH);
    if (dj_json_get(fix, "from"))
        put(p, NULL,
            dj_arena_format(p->arena, ", in %.*s",
                            DJ_FMT(dj_thread_id_shown(dj_json_get_text(fix, "from")))));
    put_member(p, "  ", fix, "url", SIZE_MAX);
    end_line(p);
    put_quotation(p, fix);
    put_commands(p, fix);
    put_row(p, "fixed in", NULL, dj_json_get_text(fix, "fixed_in"));
    put_row(p, "change", NULL, dj_json_get_text(fix, "change"));
    put_row(p, "cost", NULL, dj_json_get_text(fix, "cost"));
    if (dj_json_get(fix, "already_installed"))
        put_row(p, "note", YELLOW,
                dj_arena_format(
                    p->arena,
                    "you have %.*s, which already has this fix: a regression, or another fault",
                    DJ_FMT(dj_json_get_text(fix, "already_installed"))));
}

static void put_fixes(page *p, const cJSON *match)
{
    const cJSON *fix = dj_json_get(match, "fix");
    const cJSON *explanation = dj_json_get(fix, "explanation");
    const cJSON *other = NULL;
    int others = 0;
    if (!is(fix, "status", "none")) {
        put_remedy(p, "fix", fix);
    } else {
        start_row(p, "fix");
        put(p, NULL, DJ_S("none in the thread"));
        put_member(p, "; the cause, according to ", explanation, "author", LONGEST_LINE);
        end_line(p);
        put_quotation(p, explanation);
    }
    cJSON_ArrayForEach (other, dj_json_get(match, "fixes"))
        if (!is(other, "status", "failed") && !dj_json_get_bool(other, "other_error") &&
            !is(other, "text", dj_json_get_text(fix, "text").ptr) && others++ < MOST_OTHER_FIXES)
            put_remedy(p, "also", other);
    others = 0;
    cJSON_ArrayForEach (other, dj_json_get(match, "fixes")) {
        if (is(other, "status", "failed") && others++ < MOST_OTHER_FIXES) {
            put_row(p, "tried", DIM, DJ_S("and it did not help"));
            put_quotation(p, other);
        }
    }
}

static void put_environment(page *p, const cJSON *environment)
{
    const cJSON *reasons = dj_json_get(environment, "reasons");
    const cJSON *reason = NULL;
    if (is(environment, "verdict", "confirmed"))
        put_row(p, "machine", GREEN, DJ_S("confirms it"));
    else if (is(environment, "verdict", "ruled_out"))
        put_row(p, "machine", RED, DJ_S("rules it out"));
    else if (cJSON_GetArraySize(reasons) || dj_json_get(environment, "command"))
        put_row(p, "machine", NULL, DJ_S("not settled"));
    cJSON_ArrayForEach (reason, reasons)
        put_row(p, "", NULL, dj_json_text(reason));
    put_row(p, "to check", CYAN, dj_json_get_text(environment, "command"));
}

static bool is_ruled_out(const cJSON *match)
{
    return is(dj_json_get(match, "environment"), "verdict", "ruled_out");
}

static void put_match(page *p, const cJSON *match, int place, bool in_full)
{
    const cJSON *evidence = in_full ? dj_json_get(match, "evidence") : NULL;
    const cJSON *pair = NULL;
    end_line(p);
    put_heading(p, match, place);
    cJSON_ArrayForEach (pair, evidence) {
        put_row(p, "yours", NULL, short_text(p, pair, "yours"));
        put_row(p, "theirs", DIM,
                is(pair, "yours", dj_json_get_text(pair, "theirs").ptr)
                    ? DJ_S("the same")
                    : short_text(p, pair, "theirs"));
    }
    put_row(p, "meaning", NULL, in_full ? dj_json_get_text(match, "summary") : DJ_S(""));
    if (in_full)
        put_fixes(p, match);
    if (in_full || is_ruled_out(match))
        put_environment(p, dj_json_get(match, "environment"));
}

/* The known entry that `thread` takes its causes from, or a thread that takes them from `entry`. */
static const cJSON *partner_in(const cJSON *from, const cJSON *to, const char *key, dj_slice id)
{
    for (; id.len && from != to; from = from->next)
        if (is(from, key, id.ptr) && dj_match_is_useful(from))
            return from;
    return NULL;
}

static void put_entry_under(page *p, const cJSON *entry, const cJSON *thread)
{
    put_row(p, "known as", BOLD, dj_json_get_text(entry, "title"));
    if (!is(dj_json_get(entry, "fix"), "text",
            dj_json_get_text(dj_json_get(thread, "fix"), "text").ptr))
        put_remedy(p, "its fix", dj_json_get(entry, "fix"));
}

static void put_matches(page *p, const cJSON *matches, bool any_useful)
{
    const cJSON *match = NULL;
    int place = 0;
    int weak = 0;
    if (!any_useful) {
        end_line(p);
        put(p, BOLD, DJ_S("Nothing in the knowledge base explains this."));
        end_line(p);
    }
    cJSON_ArrayForEach (match, matches) {
        bool is_weak = is(match, "level", "weak");
        if (partner_in(matches->child, match, "known", dj_json_get_text(match, "id")) ||
            (is_weak && (weak == MOST_WEAK || (any_useful && !is_ruled_out(match)))))
            continue;
        if (is_weak && weak++ == 0) {
            end_line(p);
            put(p, DIM,
                any_useful ? DJ_S("Alike, but not on this machine:")
                           : DJ_S("Only distantly alike:"));
        }
        bool in_full =
            !is_weak && place < MOST_IN_FULL && (dj_match_is_useful(match) || !any_useful);
        put_match(p, match, ++place, in_full);
        const cJSON *entry =
            in_full ? partner_in(match, NULL, "id", dj_json_get_text(match, "known")) : NULL;
        if (entry && !partner_in(matches->child, match, "known", dj_json_get_text(match, "known")))
            put_entry_under(p, entry, match);
    }
}

dj_slice dj_answer_text(dj_arena *arena, const cJSON *answer, bool colour)
{
    page p = {dj_buf_new(DJ_MIB), arena, colour};
    const cJSON *note = NULL;
    put_errors(&p, dj_json_get(answer, "errors"));
    put_matches(&p, dj_json_get(answer, "matches"), dj_answer_is_useful(answer));
    cJSON_ArrayForEach (note, dj_json_get(answer, "notes")) {
        end_line(&p);
        put(&p, YELLOW, DJ_S("Note: "));
        put(&p, NULL, dj_json_text(note));
        end_line(&p);
    }
    return dj_buf_finish(&p.out, arena);
}
