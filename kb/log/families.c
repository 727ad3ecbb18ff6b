/* How programs word their errors: a table row a family. */
#include "kb/log/families.h"

#include "kb/base/pattern.h"
#include "kb/log/scan.h"

#define CLASS "(?<![\\w.$:/\\\\-])(?:[A-Za-z_][\\w$]*+(?:\\.|::))*+"
#define OPENING "(?:^|(?<=[:\\])>\\d] |:  |[`\"'*]|^[-*] |// ))"
#define STATUS "(?:CUDA_ERROR_[A-Z]|(?:cuda|hip)Error[A-Z]|[A-Z]+_STATUS_(?!SUCCESS)[A-Z])"
#define ASSERTION                                                                                  \
    "\\b(?:[Aa]ssertion [`'\"(](*COMMIT).+ failed|[Aa]ssertion failed[:!] ?\\S|Check failed: |RET_CHECK fail|[A-Z_]*ASSERT(?:\\((*COMMIT).+\\) failed|: | FAILED))"
#define SOURCE "[^\\s:'\"`]+\\.\\w{1,5}"

enum {
    LONGEST_PATH = 400
};

/* A row is tried on lines that have one of its cues. Group 1 is the message. */
typedef struct {
    uint32_t cues;
    dj_role role;
    int weight;
    dj_pattern pattern;
} family;

/* The one that begins earliest in a line counts. */
static family marked[] = {
    /* Rust's panics */
    {DJ_CUE_FATAL | DJ_CUE_FAIL, DJ_ROLE_CAUSE, DJ_WEIGHT_CRASH,
     DJ_PATTERN(
         "((?:thread|task) (?:'[^']*' |\\S+ )?(?:\\(\\d+\\) )?(?:panicked|failed) at .+|panicked at ['\\w/].+)")},
    /* Compilers' own crashes */
    {DJ_CUE_TOOL, DJ_ROLE_CAUSE, DJ_WEIGHT_COMPILER_CRASH,
     DJ_PATTERN("((?:error: )?internal compiler error: .+|LLVM ERROR: .+)")},
    /* Sanitizers */
    {DJ_CUE_CRASH, DJ_ROLE_CAUSE, DJ_WEIGHT_CRASH,
     DJ_PATTERN("((?:ERROR: |WARNING: |(?<!SUMMARY: ))\\b[A-Z]\\w+Sanitizer: (?!DEADLY).+)")},
    {DJ_CUE_CRASH, DJ_ROLE_CAUSE, DJ_WEIGHT_PLAIN, DJ_PATTERN("(SUMMARY: \\w+Sanitizer: .+)")},
    /* C++'s uncaught exceptions */
    {DJ_CUE_EXCEPTION, DJ_ROLE_CAUSE, DJ_WEIGHT_CRASH,
     DJ_PATTERN("(what\\(\\): +.+|terminating (?:with|due to) uncaught exception.*)")},
    {DJ_CUE_EXCEPTION, DJ_ROLE_SYMPTOM, DJ_WEIGHT_SURE,
     DJ_PATTERN("(terminate called (?:after|without|recursively).*)")},
    /* Assertions (C's, MSVC's, GLib's, glog's and their kin), with a place before them or not */
    {DJ_CUE_ASSERT, DJ_ROLE_CAUSE, DJ_WEIGHT_CRASH,
     DJ_PATTERN("(?<![^\\s:'\"`])(" SOURCE ":\\d+:(*COMMIT).{0,600}?" ASSERTION ".*)")},
    {DJ_CUE_ASSERT, DJ_ROLE_CAUSE, DJ_WEIGHT_CRASH, DJ_PATTERN("(" ASSERTION ".*)")},
    /* Exceptions: Python, Java, Kotlin, .NET, Node, Ruby, PHP, conda */
    {DJ_CUE_CLASS, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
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
    /* Vim's numbered errors, and apt's */
    {DJ_CUE_NUMBERED, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
     DJ_PATTERN("(^E: .+|(?<![\\w\\[])E\\d{2,4}: .+)")},
    /* Linkers and loaders */
    {DJ_CUE_LINKER, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
     DJ_PATTERN(
         "((?:undefined reference to|multiple definition of) .+|(?<!\\S)(?:\\S+: )?undefined symbol: .+|Undefined symbols for .+|error while loading shared .+"
         "|(?:Library not loaded|Symbol not found): .+|relocation R_.+|(?<!\\S)\\S+: version .\\w+_[\\d.]+' not found.*)")},
    /* CMake, Docker */
    {DJ_CUE_TOOL, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
     DJ_PATTERN("(CMake Error(?::| at | in ).*|Error response from daemon: .+)")},
    /* The kernel and NVIDIA's driver */
    {DJ_CUE_KERNEL, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
     DJ_PATTERN(
         "(NVRM: (?!loading).+|\\bXid \\(PCI.+|Out of memory: Kill.+|^BUG: .+|(?<!\\S)\\S+\\[\\d+\\]: segfault at .+)")},
    /* glibc's allocator and the stack's guards */
    {DJ_CUE_HEAP, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
     DJ_PATTERN(
         "(double free or corruption.*|\\b(?:free|malloc|realloc|munmap_chunk)\\(\\): .+|\\*\\*\\* (?:stack smashing|buffer overflow) .+|(?:thread|task) '[^']*' has overflowed its stack)")},
    /* Signals, as shells and debuggers tell of them */
    {DJ_CUE_SIGNAL, DJ_ROLE_SYMPTOM, DJ_WEIGHT_SURE,
     DJ_PATTERN(
         "((?:Segmentation fault|Aborted|Illegal instruction|Bus error|Floating point exception|Abort trap)(?: +\\(core dumped\\)|: \\d+)|(?:received|terminated with) signal (?:SIG|\\d).*)")},
    /* Statuses of absl and gRPC */
    {DJ_CUE_STATUS, DJ_ROLE_CAUSE, DJ_WEIGHT_PLAIN,
     DJ_PATTERN(
         "(?:^|(?<=[`\"']))((?:INTERNAL|UNKNOWN|UNAVAILABLE|UNIMPLEMENTED|INVALID_ARGUMENT|RESOURCE_EXHAUSTED|FAILED_PRECONDITION|NOT_FOUND): .+)")},
};

static family placed = {
    0, DJ_ROLE_CAUSE, DJ_WEIGHT_LIKELY,
    DJ_PATTERN(
        "^(?:[A-Z]:)?" SOURCE
        "(?::\\d+:(?:\\d+:?)?|\\(\\d+(?:,\\d+)?\\):) +(?!note|help|\\d| |required|instantiated|[Ii]n |recipe)(\\S+ \\S+ .*[^:;{])$")};

/* Here and in the hints, the first row that fits counts. */
static family unmarked[] = {
    /* Ninja's and Go's lines for a whole target */
    {DJ_CUE_FAIL, DJ_ROLE_SYMPTOM, DJ_WEIGHT_LIKELY,
     DJ_PATTERN("^(FAILED: \\S*[/.].*|FAIL\\t.*|\\S+\\.py FAILED$)")},
    /* ESLint */
    {DJ_CUE_ERROR, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE, DJ_PATTERN("^\\d+:\\d+ +error +(.+)")},
    /* Test runners */
    {DJ_CUE_FAIL | DJ_CUE_MARK | DJ_CUE_ERROR, DJ_ROLE_CAUSE, DJ_WEIGHT_TEST,
     DJ_PATTERN(
         "^((?:--- FAIL:|FAIL(?:ED|URE)?:?\\s|\\[ *FAIL(?:ED)? *\\]|not ok \\d|✗|✘|✖|✕|×|❌|● .* ›|Failure(?:/Error)?:|\\d+\\) (?:Failure|Error):|#\\s+Failed test).*"
         "|.+(?:\\.\\.\\. ?(?:FAIL(?:ED)?|ERROR)|\\[FAIL(?:ED)?\\]|\\*\\*\\* FAILED \\*\\*\\*| FAILED|: Failure)$)")},
    /* Erlang and Elixir */
    {DJ_CUE_EXCEPTION, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE, DJ_PATTERN("^\\*\\* (\\([\\w.]+\\) .+)")},
    /* Ruby's uncaught exceptions; Lua's errors */
    {DJ_CUE_PLACE, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
     DJ_PATTERN(
         "^(?|\\S+\\.rb:\\d+:in [`'][^']+': (.+)|(?:lua\\S*: )?((?:\\S+\\.lua|\\[string .*?\"\\]):\\d+: (?!in |stack ).+))")},
    /* A cause on a row of its own, as Cargo and anyhow print it */
    {DJ_CUE_EXCEPTION, DJ_ROLE_CAUSE, DJ_WEIGHT_PLAIN, DJ_PATTERN("^(Caused by:.*)")},
    /* Statuses of CUDA, HIP and their libraries */
    {DJ_CUE_STATUS, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
     DJ_PATTERN(
         "^(?=.*?(?:\\b" STATUS
         "|(?<!\\()\\b(?:INTERNAL|UNKNOWN|[A-Z]+_(?:ARGUMENT|EXHAUSTED|PRECONDITION|FOUND)): ))(.+)")},
    /* "CUDA error: ...", "Error opening the file", "error while saving: ..." */
    {DJ_CUE_ERROR | DJ_CUE_EXCEPTION | DJ_CUE_FAIL | DJ_CUE_FATAL, DJ_ROLE_CAUSE, DJ_WEIGHT_PLAIN,
     DJ_PATTERN(
         "^(.{0,300}?\\b(?i:error|exception|failure|fatal)(?: \\d+| code \\d+)? *: +\\S.*|(?:Error|ERROR|Exception|Unhandled [Ee]xception|Uncaught)\\b(?![-(]| +=).* .*"
         "|.{0,60}?\\berror (?:while |when )?\\w+ing\\b[^:]{0,80}: .+)")},
    /* Make; other exits, and signals */
    {DJ_CUE_ERROR, DJ_ROLE_SYMPTOM, DJ_WEIGHT_PLAIN, DJ_PATTERN("^(\\S+ \\*\\*\\* .*Error \\d.*)")},
    {DJ_CUE_EXIT | DJ_CUE_CRASH, DJ_ROLE_SYMPTOM, DJ_WEIGHT_PLAIN,
     DJ_PATTERN(
         "^(?=.*?(?:(?i:exit(?:ed)?(?: with)?(?: (?:exit )?(?:code|status|value))?|exitcode|non-zero \\w+) *[:=]? *\\(?-?[1-9]|\\b(?:Killed|Aborted)$|(?i:segmentation fault)|\\bSIG(?:SEGV|ABRT)\\b))(.+)")},
    /* Shells, and whatever else ends in the system's words */
    {DJ_CUE_SYSTEM, DJ_ROLE_CAUSE, DJ_WEIGHT_SYSTEM,
     DJ_PATTERN(
         "^(?=.*?(?:: (?:command not found|not found|No such file|Permission denied|Connection refused|No space left|Operation not permitted)|is not recognized as|No rule to make))(.+)")},
};

static family hints[] = {
    /* A complaint from its first word, perhaps after a program's name */
    {DJ_CUES_OF_FAILURE, DJ_ROLE_CAUSE, DJ_WEIGHT_LIKELY,
     DJ_PATTERN(
         "^((?:[\\w./\\\\-]+: ){0,2}(?i:cannot|can't|could not|couldn't|unable to|failed to|invalid|illegal|unknown|unrecognized|unsupported|unexpected|undefined|no such|missing) .+)")},
    {DJ_CUE_ERROR | DJ_CUE_FAIL | DJ_CUE_FATAL | DJ_CUE_SYSTEM | DJ_CUE_TROUBLE | DJ_CUE_CRASH,
     DJ_ROLE_CAUSE, DJ_WEIGHT_HINT,
     DJ_PATTERN(
         "^(?=.*?\\b(?i:failed|failure|fatal|an error|error (?:occur|while|in|on|at|code)|cannot|could not|unable to|not found|timed out|denied|refused|out of memory|mismatch"
         "|not (?:defined|installed|supported|available|allowed|implemented|exist)|insufficient|not enough|not find|illegal|unexpected|undefined|access violation)\\b)(.+ .+)")},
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

bool dj_read_marked(dj_message *out, const dj_row *row)
{
    bool found = false;

    if (!(row->cues & (DJ_CUES_OF_FAILURE | DJ_CUE_WARNING | DJ_CUE_CLASS)))
        return false;
    for (size_t i = 0; i < DJ_COUNT(marked) && !(found && out->text.ptr == row->text.ptr); i++) {
        dj_message other;
        if (read_as(&other, &marked[i], row) && (!found || other.text.ptr < out->text.ptr)) {
            *out = other;
            found = true;
        }
    }
    return found;
}

bool dj_read_raised(dj_message *out, const dj_row *row)
{
    static family raised = {
        0, DJ_ROLE_CAUSE, DJ_WEIGHT_SURE,
        DJ_PATTERN("^((?:\\w+\\.)*_?[A-Z]\\w*[a-z]\\w*(?:: .*|:?$)|\\w+(?:\\.\\w+)+: .+)")};
    return read_as(out, &raised, row);
}

bool dj_read_graph_failure(dj_message *out, dj_rows rows)
{
    if (rows.count < 2 || !dj_slice_starts(rows.row[1].text, DJ_S("[[{{node ")))
        return false;
    *out = (dj_message){.text = rows.row->text, .weight = DJ_WEIGHT_SURE, .rows = 1};
    return true;
}

bool dj_read_placed(dj_message *out, const dj_row *row)
{
    size_t colon = dj_slice_find_char(dj_slice_range(row->text, 2, LONGEST_PATH), ':') + 2;
    if (!(dj_is_digit(dj_at(row->text, colon + 1)) || dj_at(row->text, colon - 1) == ')') ||
        !read_as(out, &placed, row))
        return false;
    if (row->level >= DJ_SEVERITY_ERROR)
        out->weight = DJ_WEIGHT_SURE;
    else if (row->cues & DJ_CUES_OF_FAILURE)
        out->weight = DJ_WEIGHT_PLAIN;
    return row->level != DJ_SEVERITY_INFO;
}

bool dj_read_unmarked(dj_message *out, const dj_row *row)
{
    return read_first(out, unmarked, DJ_COUNT(unmarked), row);
}

bool dj_read_hint(dj_message *out, const dj_row *row)
{
    return read_first(out, hints, DJ_COUNT(hints), row);
}

bool dj_read_status_name(dj_message *out, const dj_row *row)
{
    static family status = {DJ_CUE_STATUS, DJ_ROLE_CAUSE, DJ_WEIGHT_LIKELY,
                            DJ_PATTERN("\\b(" STATUS "\\w+)")};
    return read_as(out, &status, row);
}
