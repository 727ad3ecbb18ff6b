/* How programs word their errors: a table row a family, then a general finder for the rest. */
#include "kb/base/pattern.h"
#include "kb/log/message.h"
#include "kb/log/scan.h"

#define CLASS "(?<![\\w.$:/\\\\-])(?:[A-Za-z_][\\w$]*+(?:\\.|::))*+"
#define OPENING "(?:^|(?<=[:\\])>\\d] |:  |[`\"'*]|^[-*] ))"
#define SOURCE "[^\\s:'\"`]+\\.\\w{1,5}"

enum {
    LONGEST_HINT = 400,
    FEWEST_QUOTED_BYTES = 12
};

/* A row is tried on lines that have one of its cues. Group 1 is the message. */
typedef struct {
    uint32_t cues;
    dj_role role;
    int weight;
    dj_pattern pattern;
} family;

/* Forms that are errors wherever they stand, even in a sentence. The earliest in a line counts. */
static family marked[] = {
    /* Rust's panics */
    {DJ_CUE_FATAL | DJ_CUE_FAIL, DJ_ROLE_CAUSE, DJ_WEIGHT_CRASH,
     DJ_PATTERN(
         "((?:thread|task) (?:'[^']*' |\\S+ )?(?:\\(\\d+\\) )?(?:panicked|failed) at .+|panicked at ['\\w/].+)")},
    /* Compilers' own crashes */
    {DJ_CUE_ERROR, DJ_ROLE_CAUSE, DJ_WEIGHT_CRASH + 5,
     DJ_PATTERN("((?:error: )?internal compiler error: .+|LLVM ERROR: .+)")},
    /* Sanitizers */
    {DJ_CUE_CRASH, DJ_ROLE_CAUSE, DJ_WEIGHT_CRASH,
     DJ_PATTERN("((?:ERROR: |WARNING: |SUMMARY: )?\\b[A-Z]\\w+Sanitizer: (?!DEADLY).+)")},
    /* C++'s uncaught exceptions */
    {DJ_CUE_EXCEPTION, DJ_ROLE_CAUSE, DJ_WEIGHT_CRASH,
     DJ_PATTERN("(what\\(\\): +.+|terminating (?:with|due to) uncaught exception.*)")},
    {DJ_CUE_EXCEPTION, DJ_ROLE_SYMPTOM, DJ_WEIGHT_SURE,
     DJ_PATTERN("(terminate called (?:after|without|recursively).*)")},
    /* Assertions: C's, MSVC's, GLib's, glog's and their kin */
    {DJ_CUE_ASSERT | DJ_CUE_FAIL, DJ_ROLE_CAUSE, DJ_WEIGHT_CRASH,
     DJ_PATTERN(
         "((?:(?<![^\\s:'\"`])" SOURCE
         ":\\d+:.{0,400}?)?(?:\\b[Aa]ssertion [`'\"(].+ failed|\\b[Aa]ssertion failed[:!] ?\\S|\\bCheck failed: |\\bRET_CHECK fail"
         "|\\b[A-Z_]*ASSERT(?:\\(.+\\) failed|: | FAILED)).*)")},
    /* Exceptions: Python, Java, Kotlin, .NET, Node, Ruby, PHP, conda */
    {DJ_CUE_ERROR | DJ_CUE_EXCEPTION, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
     DJ_PATTERN(
         "(" CLASS
         "(?:[A-Z]\\w*(?:Error|Exception)|Exception|(?<=[.:])[Ee]rror)(?: \\([^()]{1,40}\\)| \\[\\w+\\])?(?: ?: .+|:$)|\\[[A-Z]\\w+Error\\] .+"
         "|^(?:\\w+\\.)+[A-Z]\\w*(?:Error|Exception)$|(?<=Caused by: |\" )(?:[a-z]\\w*\\.){2,}[A-Z][\\w$]+(?:: .+|$))")},
    {DJ_CUE_WARNING, DJ_ROLE_WARNING, DJ_WEIGHT_PLAIN,
     DJ_PATTERN("(" CLASS "[A-Z]\\w*Warning: .+)")},
    /* Go; git; Python's and the runtimes' own ends */
    {DJ_CUE_FATAL, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
     DJ_PATTERN(OPENING
                "((?:panic|PANIC|fatal|FATAL|Fatal|(?i:fatal) \\w+ error|CRITICAL \\*\\*): .+)")},
    /* Compilers, linkers, MSBuild, pip, Docker and most tools */
    {DJ_CUE_ERROR, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
     DJ_PATTERN(
         OPENING
         "((?i:(?:fatal |runtime |syntax )?error)(?:\\[\\w+\\]| [A-Z]+\\d+| #\\d+)? ?:(?: +\\S.*|$))")},
    {DJ_CUE_WARNING, DJ_ROLE_WARNING, DJ_WEIGHT_LIKELY,
     DJ_PATTERN(OPENING "((?i:warning)(?:\\[\\w+\\]| [A-Z]+\\d+| \\*\\*)? ?: +\\S.*)")},
    /* Linkers and loaders */
    {DJ_CUE_SYSTEM | DJ_CUE_ERROR, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
     DJ_PATTERN(
         "((?:undefined reference to|multiple definition of) .+|(?<!\\S)(?:\\S+: )?undefined symbol: .+|Undefined symbols for .+|error while loading shared .+"
         "|(?:Library not loaded|Symbol not found): .+|relocation R_.+|(?<!\\S)\\S+: version .\\w+_[\\d.]+' not found.*)")},
    /* CMake */
    {DJ_CUE_ERROR, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE, DJ_PATTERN("(CMake Error(?::| at | in ).*)")},
    /* The kernel and NVIDIA's driver */
    {DJ_CUE_CRASH | DJ_CUE_SYSTEM, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
     DJ_PATTERN(
         "(NVRM: (?!loading).+|\\bXid \\(PCI.+|Out of memory: Kill.+|^BUG: .+|(?<!\\S)\\S+\\[\\d+\\]: segfault at .+)")},
    /* glibc's allocator and the stack's guards */
    {DJ_CUE_CRASH | DJ_CUE_TROUBLE, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
     DJ_PATTERN(
         "(double free or corruption.*|\\b(?:free|malloc|realloc|munmap_chunk)\\(\\): .+|\\*\\*\\* (?:stack smashing|buffer overflow) .+|(?:thread|task) '[^']*' has overflowed its stack)")},
    /* Signals, as shells and debuggers tell of them */
    {DJ_CUE_CRASH | DJ_CUE_ERROR, DJ_ROLE_SYMPTOM, DJ_WEIGHT_SURE,
     DJ_PATTERN(
         "((?:Segmentation fault|Aborted|Illegal instruction|Bus error|Floating point exception|Abort trap)(?: +\\(core dumped\\)|: \\d+)|(?:received|terminated with) signal (?:SIG|\\d).*)")},
    /* Statuses of absl and gRPC */
    {DJ_CUE_STATUS, DJ_ROLE_CAUSE, DJ_WEIGHT_PLAIN,
     DJ_PATTERN(
         "(?:^|(?<=[`\"']))((?:INTERNAL|UNKNOWN|UNAVAILABLE|UNIMPLEMENTED|INVALID_ARGUMENT|RESOURCE_EXHAUSTED|FAILED_PRECONDITION|NOT_FOUND): .+)")},
};

/* Forms that need no cue, as rows tried on lines that begin with one of `firsts`. */
static struct {
    const char *firsts;
    family family;
} leading[] = {
    /* Vim's codes, and apt's "E:" */
    {"EV", {0, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE, DJ_PATTERN("^(?:Vim\\(\\w+\\):)?(E\\d{0,4}: .+)")}},
    /* The numbered failures of Mocha, RSpec, PHPUnit and ExUnit */
    {"1", {0, DJ_ROLE_SYMPTOM, DJ_WEIGHT_HINT, DJ_PATTERN("^1\\) (\\w+(?:::|\\\\)\\S+.*)")}},
};

/* Forms that are errors in a program's output, but not in a sentence. The first row counts. */
static family unmarked[] = {
    /* Test runners */
    {DJ_CUE_FAIL | DJ_CUE_MARK | DJ_CUE_ERROR, DJ_ROLE_CAUSE, DJ_WEIGHT_PLAIN,
     DJ_PATTERN(
         "^((?:--- FAIL:|FAIL(?:ED|URE)?:?\\s|\\[ *FAIL(?:ED)? *\\]|not ok \\d|✗|✘|✖|✕|×|❌|● .* ›|Failure(?:/Error)?:|\\d+\\) (?:Failure|Error):|#\\s+Failed test).*"
         "|.+(?:\\.\\.\\. ?(?:FAIL(?:ED)?|ERROR)|\\[FAIL(?:ED)?\\]|\\*\\*\\* FAILED \\*\\*\\*| FAILED|: Failure)$)")},
    /* Erlang and Elixir */
    {DJ_CUE_EXCEPTION, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE, DJ_PATTERN("^\\*\\* (\\([\\w.]+\\) .+)")},
    /* Ruby's uncaught exceptions; Lua's errors */
    {DJ_CUE_PLACE, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
     DJ_PATTERN(
         "^(?|\\S+\\.rb:\\d+:in [`'][^']+': (.+)|(?:lua\\S*: )?(\\S+\\.lua:\\d+: (?!in ).+))")},
    /* A cause on a row of its own, as Cargo and anyhow print it */
    {DJ_CUE_EXCEPTION, DJ_ROLE_CAUSE, DJ_WEIGHT_PLAIN, DJ_PATTERN("^(Caused by:.*)")},
    /* Statuses of CUDA, HIP and their libraries */
    {DJ_CUE_STATUS, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
     DJ_PATTERN(
         "^(?=.*?(?:\\b(?:CUDA_ERROR_[A-Z]|(?:cuda|hip)Error[A-Z]|[A-Z]+_STATUS_(?!SUCCESS)[A-Z])|(?<!\\()\\b(?:INTERNAL|UNKNOWN|[A-Z]+_(?:ARGUMENT|EXHAUSTED|PRECONDITION|FOUND)): ))(.+)")},
    /* "CUDA error: ...", "Parse error: ...", "Error response from daemon: ..." */
    {DJ_CUE_ERROR | DJ_CUE_EXCEPTION | DJ_CUE_FAIL, DJ_ROLE_CAUSE, DJ_WEIGHT_PLAIN,
     DJ_PATTERN(
         "^(.{0,100}?\\b(?i:error|exception|failure)(?: \\d+| code \\d+)? ?: +\\S.*|(?:Error|ERROR|Exception|Unhandled [Ee]xception|Uncaught)\\b(?!-| +=).* .*)")},
    /* Exits and signals */
    {DJ_CUE_EXIT | DJ_CUE_CRASH | DJ_CUE_ERROR, DJ_ROLE_SYMPTOM, DJ_WEIGHT_PLAIN,
     DJ_PATTERN(
         "^(?=.*?(?:(?i:exit(?:ed)?(?: with)?(?: (?:exit )?(?:code|status|value))?|exitcode|non-zero \\w+) *[:=]? *\\(?-?[1-9]|\\*\\*\\* .*Error \\d|\\b(?:Killed|Aborted)$|(?i:segmentation fault)|\\bSIG(?:SEGV|ABRT)\\b))(.+)")},
    /* Shells, and whatever else ends in the system's words */
    {DJ_CUE_SYSTEM, DJ_ROLE_CAUSE, DJ_WEIGHT_PLAIN - 10,
     DJ_PATTERN(
         "^(?=.*?(?:: (?:command not found|not found|No such file|Permission denied|Connection refused|No space left|Operation not permitted)|is not recognized as|No rule to make))(.+)")},
};

/* The general finder. */
static family hints[] = {
    /* A place in a file, and a complaint */
    {DJ_CUES_OF_FAILURE, DJ_ROLE_CAUSE, DJ_WEIGHT_PLAIN - 10,
     DJ_PATTERN("^(?:[A-Z]:)?" SOURCE
                "(?::\\d+(?::\\d+)?|\\(\\d+(?:,\\d+)?\\)): +(?!note|help|\\d)(.+ .+)")},
    /* A complaint from its first word, perhaps after a program's name */
    {DJ_CUES_OF_FAILURE, DJ_ROLE_CAUSE, DJ_WEIGHT_LIKELY,
     DJ_PATTERN(
         "^((?:[\\w./\\\\-]+: ){0,2}(?i:cannot|can't|could not|couldn't|unable to|failed to|invalid|illegal|unknown|unrecognized|unsupported|unexpected|undefined|no such|missing) .+)")},
    {DJ_CUE_ERROR | DJ_CUE_FAIL | DJ_CUE_FATAL | DJ_CUE_SYSTEM | DJ_CUE_TROUBLE | DJ_CUE_CRASH,
     DJ_ROLE_CAUSE, DJ_WEIGHT_HINT,
     DJ_PATTERN(
         "^(?=.*?\\b(?i:failed|failure|fatal|an error|error (?:occur|while|in|on|at|code)|cannot|could not|unable to|not found|timed out|denied|refused|out of memory|mismatch"
         "|not (?:defined|installed|supported|available|allowed|implemented|exist)|insufficient|illegal|unexpected|undefined|access violation)\\b)(.+ .+)")},
};

static bool read_as(dj_message *out, family *kind, const dj_row *row)
{
    dj_captures found;
    if ((kind->cues && !(kind->cues & row->cues)) ||
        !dj_pattern_find(&found, &kind->pattern, row->text))
        return false;
    *out =
        (dj_message){.text = found.group[1], .role = kind->role, .weight = kind->weight, .rows = 1};
    return true;
}

static bool read_first(dj_message *out, family *kinds, size_t count, const dj_row *row)
{
    for (size_t i = 0; i < count; i++)
        if (read_as(out, &kinds[i], row))
            return true;
    return false;
}

static bool read_marked(dj_message *out, const dj_row *row)
{
    bool found = false;
    for (size_t i = 0; i < DJ_COUNT(leading) && !found; i++)
        found =
            dj_among(row->text.ptr[0], leading[i].firsts) && read_as(out, &leading[i].family, row);
    if (!(row->cues & (DJ_CUES_OF_FAILURE | DJ_CUE_WARNING)))
        return found;
    for (size_t i = 0; i < DJ_COUNT(marked) && !(found && out->text.ptr == row->text.ptr); i++) {
        dj_message other;
        if (read_as(&other, &marked[i], row) && (!found || other.text.ptr < out->text.ptr)) {
            *out = other;
            found = true;
        }
    }
    return found;
}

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

static bool reads_as_error(dj_message *out, dj_slice text)
{
    dj_row inner = {.text = dj_slice_trim(text), .cues = dj_cues_in(text)};
    if (inner.text.len < FEWEST_QUOTED_BYTES || dj_count_of(inner.text, dj_is_blank) < 2 ||
        !(inner.cues & DJ_CUES_OF_FAILURE) || (inner.cues & DJ_CUE_SPEECH) ||
        dj_is_code(inner.text))
        return false;
    if (!read_first(out, unmarked, DJ_COUNT(unmarked), &inner))
        *out = (dj_message){.text = inner.text, .weight = DJ_WEIGHT_LIKELY, .rows = 1};
    return out->quoted = true;
}

/* What a sentence quotes, or gives after "error:", or begins with a name in capitals. */
static bool read_quotation(dj_message *out, const dj_row *row)
{
    static dj_pattern quotation = DJ_PATTERN(
        "(?|`+([^`]+)`+|\"([^\"]+)\"|(?<!\\w)'((?:[^']|'\\w)+)'(?!\\w)|\\b([A-Z]{2}\\w* (?:error|failure)(?: \\d+)?: .+|E\\d{2,4}: .+)|\\b(?i:error|message|exception|says|with|get|got): +([^`\"].+))");
    dj_captures found;
    for (size_t at = 0; dj_pattern_search(&found, &quotation, row->text, at) == DJ_PATTERN_HIT;) {
        if (reads_as_error(out, found.group[1]))
            return true;
        at = (size_t)(found.group[0].ptr - row->text.ptr) + found.group[0].len;
    }
    return false;
}

/* "0 failed", "checking for x... not found", a test that passes: trouble's words without it. */
static bool is_all_clear(dj_slice text)
{
    static dj_pattern clear = DJ_PATTERN(
        "^(?:✓|✔|√|ok\\b|PASS|\\[ *(?:OK|RUN|PASSED|\\+) *\\]|=== RUN|--- PASS|-- |checking |(?:should|it|test) |note: |help: |= |\\* |- )"
        "|(?:\\.\\.\\. ?(?:ok|yes|no)|PASSED|\\(\\d+ ?ms\\)|[;{]|\\?)$|(?<![\\d.])(?:0|[Nn]o) (?:fail|error)|(?i:fail(?:ed|ures?)|errors?)[:=] ?0\\b");
    return dj_pattern_find(NULL, &clear, text);
}

static bool read_by_level(dj_message *out, const dj_row *row)
{
    static dj_pattern words = DJ_PATTERN(
        "^(?![\\w ]{1,16}: (?:\\S+ ?){1,5}$|at |\\^|symbol|location).*?[A-Za-z]{2} +\\S*[A-Za-z]");
    bool complains = row->cues & DJ_CUES_OF_FAILURE;
    if (row->level < DJ_LEVEL_WARNING || (!complains && !dj_pattern_find(NULL, &words, row->text)))
        return false;
    int weight = row->level == DJ_LEVEL_FATAL ? DJ_WEIGHT_CRASH
                 : complains                  ? DJ_WEIGHT_PLAIN
                                              : DJ_WEIGHT_LIKELY;
    *out = (dj_message){.text = row->text, .weight = weight, .rows = 1};
    return true;
}

static bool read_unmarked(dj_message *out, const dj_row *row)
{
    bool is_prose = row->kind == DJ_LINE_PROSE;
    if (!(row->cues & (DJ_CUES_OF_FAILURE | DJ_CUE_PLACE)) && row->level < DJ_LEVEL_WARNING)
        return false;
    if (dj_is_code(row->text))
        return false;
    if (row->kind == DJ_LINE_TEMPLATE || (is_prose && (row->cues & DJ_CUE_SPEECH)))
        return read_quotation(out, row);
    if (read_first(out, unmarked, DJ_COUNT(unmarked), row))
        return (is_prose && out->weight < DJ_WEIGHT_SURE && read_quotation(out, row)) ||
               !is_all_clear(row->text) || row->level >= DJ_LEVEL_WARNING;
    if (read_by_level(out, row))
        return true;
    if (row->kind == DJ_LINE_ENVIRONMENT || row->level == DJ_LEVEL_INFO)
        return false;
    if (row->text.len > LONGEST_HINT || is_all_clear(row->text) ||
        !read_first(out, hints, DJ_COUNT(hints), row))
        return !row->fenced && !row->stamped && read_quotation(out, row);
    out->may_be_prose = is_prose && out->weight == DJ_WEIGHT_HINT;
    if (out->may_be_prose)
        read_quotation(out, row);
    return true;
}

/* Python's exceptions may have any name, and no message. */
static bool read_raised(dj_message *out, const dj_row *row)
{
    static family raised = {
        0, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
        DJ_PATTERN("^((?:\\w+\\.)*_?[A-Z]\\w*[a-z]\\w*(?:: .*|:?$)|\\w+(?:\\.\\w+)+: .+)")};
    return read_as(out, &raised, row);
}

bool dj_message_find(dj_message *out, const dj_row *row, bool ends_stack)
{
    bool is_marked = (ends_stack && read_raised(out, row)) || read_marked(out, row);
    if (is_marked && out->text.ptr > row->text.ptr) {
        if (row->kind != DJ_LINE_PROSE && dj_is_code(row->text))
            return false;
        cut_at_closing_quote(out, row->text);
    }
    if (!is_marked && !read_unmarked(out, row))
        return false;
    bool has_status =
        (row->cues & (DJ_CUE_STATUS | DJ_CUE_ASSERT)) && out->weight >= DJ_WEIGHT_PLAIN;
    if (row->level == DJ_LEVEL_WARNING && !has_status)
        out->role = DJ_ROLE_WARNING;
    return true;
}
