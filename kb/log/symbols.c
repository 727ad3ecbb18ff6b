/* The same function must get the same name from every build, debugger and runtime. */
#include "kb/base/pattern.h"
#include "kb/base/text.h"
#include "kb/log/scan.h"
#include "kb/log/stacks.h"

enum {
    LONGEST_SYMBOL = 1024,
    LONGEST_NAME = 200
};

typedef struct {
    char bytes[2 * LONGEST_SYMBOL];
    size_t len;
} name;

static void add(name *out, dj_slice text)
{
    if (text.len && out->len + text.len <= sizeof out->bytes) {
        memcpy(out->bytes + out->len, text.ptr, text.len);
        out->len += text.len;
    }
}

static dj_slice text_of(const name *in)
{
    return (dj_slice){in->bytes, in->len};
}

static void add_part(name *out, dj_slice part)
{
    if (out->len)
        add(out, DJ_S("::"));
    add(out, part);
}

static bool take_counted(dj_slice *part, dj_slice *rest)
{
    int64_t length = 0;
    if (!dj_take_number(&length, rest))
        return false;
    *part = dj_slice_range(*rest, 0, (size_t)length);
    *rest = dj_slice_from(*rest, part->len);
    return true;
}

/* Past the E that closes a template's arguments. */
static void skip_arguments(dj_slice *rest)
{
    dj_slice ignored;
    for (int depth = 1; depth && rest->len;) {
        char c = rest->ptr[0];
        if (take_counted(&ignored, rest))
            continue;
        size_t step = 1;
        if (c == 'L' && dj_is_lower(dj_at(*rest, 1)))
            step = dj_run_end(*rest, 2, dj_is_digit) + 1;
        else if (dj_among(c, "ST") && !dj_is_lower(dj_at(*rest, 1)))
            step = dj_run_end(*rest, 1, dj_is_alnum) + 1;
        else
            depth += dj_among(c, "INFXJ") - (c == 'E');
        *rest = dj_slice_from(*rest, step);
    }
}

/* The qualified name in an Itanium symbol, which Rust's older scheme also is. Types are left out.
 */
static void demangle(name *out, dj_slice rest)
{
    bool nested = dj_take_prefix(&rest, DJ_S("N"));
    dj_slice part = {0};
    while (rest.len) {
        if (take_counted(&part, &rest)) {
            add_part(out, part);
            if (!nested)
                return;
        } else if (dj_take_prefix(&rest, DJ_S("St"))) {
            add_part(out, DJ_S("std"));
        } else if (dj_take_prefix(&rest, DJ_S("I"))) {
            skip_arguments(&rest);
        } else if (!dj_take_prefix(&rest, DJ_S("K")) && !dj_take_prefix(&rest, DJ_S("L"))) {
            break;
        }
    }
    if (dj_among(dj_at(rest, 0), "CD") && dj_is_digit(dj_at(rest, 1))) {
        add_part(out, rest.ptr[0] == 'D' ? DJ_S("~") : DJ_S(""));
        add(out, part);
    }
}

static const struct {
    const char *escaped, *plain;
} respellings[] = {
    {"_$LT$", "<"},
    {"$LT$", "<"},
    {"$GT$", ">"},
    {"$u20$", " "},
    {"$RF$", ""},
    {"$BP$", ""},
    {"$C$", ","},
    {"$LP$", "("},
    {"$RP$", ")"},
    {"$u27$", "'"},
    {"_$u7b$", "{"},
    {"$u7b$", "{"},
    {"$u7d$", "}"},
    {"$u5b$", "["},
    {"$u5d$", "]"},
    {"(anonymous namespace)::", ""},
    {"_GLOBAL__N_1::", ""},
    {"..ctor", ".ctor"},
    {"..cctor", ".cctor"},
    {"..", "::"},
    {"(*", ""},
    {").", "."},
};

static void respell(name *out, dj_slice rest)
{
    while (rest.len) {
        size_t i =
            dj_among(rest.ptr[0], "_$(.)") && !(rest.ptr[0] == '_' && dj_is_lower(dj_at(rest, 1)))
                ? 0
                : DJ_COUNT(respellings);
        while (i < DJ_COUNT(respellings) &&
               (rest.ptr[0] != respellings[i].escaped[0] ||
                !dj_take_prefix(&rest, dj_slice_of(respellings[i].escaped))))
            i++;
        if (i < DJ_COUNT(respellings)) {
            add(out, dj_slice_of(respellings[i].plain));
        } else {
            size_t run = dj_run_end(rest, 1, dj_is_alnum);
            add(out, dj_slice_range(rest, 0, run));
            rest = dj_slice_from(rest, run);
        }
    }
}

static bool in_type_name(char c)
{
    return dj_is_word(c) || c == ':';
}

/* Leaves out the return type, generics and parameters. "<T as Trait>::f" becomes "T::f". */
static void keep_name(name *out, dj_slice text)
{
    int depth = 0;
    for (size_t at = 0; at < text.len; at++) {
        size_t word_end = dj_run_end(text, at, dj_is_word);
        if (depth == 0)
            add(out, dj_slice_range(text, at, word_end));
        at = word_end;
        char c = dj_at(text, at);
        if (at == 0 && c == '<') {
            size_t start = 1 + (dj_at(text, 1) == '&');
            add(out, dj_slice_range(text, start, dj_run_end(text, start, in_type_name)));
        }
        if (depth == 0 && dj_among(c, "(<[ ") && dj_slice_ends(text_of(out), DJ_S("operator")))
            return;
        if (dj_among(c, "<[") || (depth && dj_among(c, ">]") && text.ptr[at - 1] != '-'))
            depth += dj_among(c, "<[") ? 1 : -1;
        else if (depth == 0 &&
                 (dj_among(c, "(@+") || (c == ' ' && !dj_is_alpha(dj_at(text, at + 1)))))
            return;
        else if (depth == 0 && c == ' ')
            out->len = 0;
        else if (depth == 0 && !(c == ':' && dj_slice_ends(text_of(out), DJ_S("::"))))
            add(out, dj_slice_range(text, at, at + 1));
    }
}

/* Hashes, versions, the numbers of closures and clones, and the prefixes of internal aliases. */
static dj_slice without_build_marks(dj_slice text)
{
    static dj_pattern mark = DJ_PATTERN(
        "::[h_]?(?=[a-f]*\\d)[\\da-f]{12}|\\.(?:isra|part|constprop|cold|llvm|lto_priv)\\b|[.$]\\d+$|(?<=_fn|glue)_\\d+$|[.:]+$");
    static const char *const aliases[] = {"*", "IA__", "__GI_", "__interceptor_"};
    for (size_t i = 0; i < DJ_COUNT(aliases); i++)
        dj_take_prefix(&text, dj_slice_of(aliases[i]));
    dj_captures found;
    if (text.len && dj_pattern_find(&found, &mark, text))
        text.len = (size_t)(found.group[0].ptr - text.ptr);
    return text;
}

static bool is_unknown(dj_slice symbol)
{
    return !symbol.len ||
           (dj_among(symbol.ptr[0], "?0<(n") &&
            (dj_among(symbol.ptr[0], "?0") || dj_is_listed(symbol, "(unknown) n/a <null>") ||
             dj_slice_starts(symbol, DJ_S("<unknown"))));
}

dj_slice dj_symbol_clean(dj_arena *arena, dj_slice symbol)
{
    symbol = dj_text_head(dj_slice_trim(symbol), LONGEST_SYMBOL);
    if (dj_slice_starts(symbol, DJ_S("<signal handler")))
        return DJ_S("signal handler called");
    if (is_unknown(symbol))
        return (dj_slice){0};
    if (symbol.ptr[0] == '<' &&
        dj_is_listed(symbol, "<module> <lambda> <listcomp> <genexpr> <dictcomp>"))
        return symbol;
    name first;
    name second;
    first.len = second.len = 0;
    if (dj_take_prefix(&symbol, DJ_S("_Z")) || dj_take_prefix(&symbol, DJ_S("__Z"))) {
        demangle(&first, symbol);
        symbol = text_of(&first);
    }
    respell(&second, symbol);
    first.len = 0;
    keep_name(&first, text_of(&second));
    symbol = dj_text_head(without_build_marks(text_of(&first)), LONGEST_NAME);
    /* A mangled name counts bytes, and so may cut a character in two. */
    return dj_text_repair(arena, dj_arena_copy(arena, symbol));
}
