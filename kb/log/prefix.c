/* What loggers, CI, containers, launchers and Markdown put before a line. They nest. */
#include "kb/base/pattern.h"
#include "kb/log/row.h"
#include "kb/log/scan.h"

#define LEVEL "TRACE|DEBUG|INFO|NOTICE|WARNING|WARN|ERROR|SEVERE|FATAL|CRITICAL"
#define CLOCK "\\d\\d?:\\d\\d:\\d\\d(?:[.,:]\\d+)?(?:Z| ?[+-]\\d\\d:?\\d\\d| [AP]M| UTC)?"
#define DATE "(?:\\d{2,4}[-/])?\\d\\d[-/]\\d{2,4}"
#define PLACE "(?:[^\\s\\]]*[/\\\\])?([\\w.+-]+:\\d+)\\]"
#define DIGITS "0123456789"

enum {
    MOST_PREFIXES = 8,
    LEVEL_GROUP = 1,
    ORIGIN_GROUP = 2,
    HEAD = 64
};

typedef enum {
    QUOTING, /* says nothing of who wrote the line */
    STAMP,   /* shows that a program did */
    DETAIL   /* only follows a stamp */
} prefix_kind;

/*
 * A row is tried when the line begins with one of `firsts`, or, if that is NULL, has `mark` in its
 * head. A pattern may capture a level's name, and then the place that logged the line.
 */
static struct prefix {
    const char *firsts;
    char mark;
    prefix_kind kind;
    dj_pattern pattern;
} prefixes[] = {
    /* Markdown quotes, exception groups, the boxes of rich and pip */
    {">", 0, QUOTING, DJ_PATTERN("^>(?!>> )")},
    {"|", 0, QUOTING, DJ_PATTERN("^\\|(?= [^|]*$|$)")},
    {"\xE2", 0, QUOTING, DJ_PATTERN("^(?:│|┃|╰─>)")},
    /* Times, alone or as TensorFlow, logcat and syslog go on from them */
    {DIGITS, 0, STAMP,
     DJ_PATTERN(
         "^(?:" DATE "[T _-])?" CLOCK "(?|: ([IWEF]) " PLACE
         "| +\\d+[ -]+\\d+ ([VDIWEF]) [^:]{1,40}:| +\\d+-\\d+/\\S+ ([VDIWEF])/[^:]{1,40}:|(?::[\\w.]+:\\d+)?:?(?= |$))")},
    {"JFMASOND", 0, STAMP, DJ_PATTERN("^[A-Z][a-z]{2} +\\d+ " CLOCK " \\S+ [^\\s:]+:")},
    /* glog and absl; a level before a date; Python's logging; logcat; pytest; Kotlin */
    {"IWEFDVC", 0, STAMP,
     DJ_PATTERN("^(?|([IWEF])(?:\\d{4,8} [\\d:.]+)? +(?:\\d+ )?" PLACE "|(" LEVEL
                ")(?: +(?=\\[|\\d\\d|- )|:(?=\\d{4}-))|(" LEVEL "):[\\w.]+:(?!\\d|$)"
                "|([VDIWEF])/[\\w.-]+ *(?:\\( *\\d+\\))?:|(E)(?= {3}))")},
    {"ew", 0, STAMP, DJ_PATTERN("^([ew]):(?= \\S*(?:/|\\\\))")},
    /* Brackets: a level, a rank, a time, a thread, a task; c10's and ONNX Runtime's headers */
    {"[", 0, STAMP,
     DJ_PATTERN(
         "^\\[(?|([IWEF])\\d* (?:[\\d:.]+ )?" PLACE "|([VIWEF]):\\w+:[^\\]]*\\]"
         "|(?:[^\\[\\]]{0,60}[ :|])?((?i:" LEVEL "|ERR))(?:[ :|][^\\[\\]]{0,60})?\\](?!\\()"
         "|()" PLACE
         "|(?!\\w*Err|pip3?\\]|conda\\]|[xXC]\\]|E\\d|\\d+\\](?! +\\d+ ))(?:[\\w.@/:<>,-]{1,60}|[^\\[\\]'\"]{0,50}\\d[^\\[\\]'\"]{0,30})\\](?=[ :\\[<]|$))(?:<std\\w+>)?:?")},
    /* Ray's and vLLM's workers, GLib */
    {"(", 0, STAMP,
     DJ_PATTERN("^\\((?:[^()]{0,60}pid=\\d+[^()]{0,60}\\)|raylet\\)|[\\w.-]+:\\d+\\):)")},
    /* BuildKit, and the commands of GitHub Actions and Azure Pipelines */
    {"#", 0, STAMP, DJ_PATTERN("^(?:#\\d+ (?:\\d+\\.\\d+(?= |$)|(?=ERROR))|##\\[(\\w+)\\])")},
    {":", 0, STAMP, DJ_PATTERN("^::(error|warning)(?: [^:]*)?::")},
    /* MSBuild's nodes, BuildKit's seconds, Slurm's and CTest's task numbers */
    {DIGITS, 0, QUOTING,
     DJ_PATTERN(
         "^(?:\\d+>|\\d+\\.\\d{1,3}(?= +(?:File \"|Traceback|\\S*(?i:error)))|\\d{1,3}:(?= +(?!0x|<|\\S*::)\\S+ ))")},
    /* Sanitizers and Valgrind */
    {"=", 0, STAMP, DJ_PATTERN("^==\\d+==")},
    {"n", 0, STAMP, DJ_PATTERN("^npm (ERR|WARN|error|warn)!?")},
    /* What follows a stamp: a logger's name, a level, a place, separators */
    {NULL, 0, DETAIL,
     DJ_PATTERN("^(?|(?:[-|:] +)?(?:[\\w.-]+ +(?:[-|] +)?){0,2}?\\[?(" LEVEL
                ")\\]?(?= (?!EXCEPTION)|$)(?: +[-|](?= ))?|()" PLACE "|[-|](?= ))")},
    /* Compose's services, `gh run view`, NCCL, tqdm's bar before a message */
    {NULL, '|', STAMP,
     DJ_PATTERN(
         "^(?:[a-z][\\w.-]*(?:[_-]\\d+ +| {2,})\\|(?= |$)(?!.*\\|$)|[^|]{0,60}\\d%\\|[^|]*\\| *\\S+ \\[[^\\]]*\\](?=.))")},
    {NULL, '\t', STAMP, DJ_PATTERN("^[^\\t]+\\t[^\\t]+\\t(?=\\d{4}-\\d\\d-\\d\\dT)")},
    {NULL, '[', STAMP, DJ_PATTERN("^[\\w.-]+:\\d+:\\d+ \\[\\d+\\] (?:\\S+ )?(?=NCCL (INFO|WARN))")},
};

static dj_severity level_named(dj_slice name)
{
    switch (dj_lower(dj_at(name, 0))) {
    case 'f':
    case 'c':
        return dj_is_listed(name, "f fatal critical") ? DJ_SEVERITY_FATAL : DJ_SEVERITY_NONE;
    case 'e':
    case 's':
        return dj_is_listed(name, "e err error severe") ? DJ_SEVERITY_ERROR : DJ_SEVERITY_NONE;
    case 'w':
        return DJ_SEVERITY_WARNING;
    default:
        return name.len ? DJ_SEVERITY_INFO : DJ_SEVERITY_NONE;
    }
}

static bool is_worth_trying(const struct prefix *prefix, const dj_row *row, dj_slice text)
{
    if (prefix->firsts)
        return dj_among(text.ptr[0], prefix->firsts);
    if (prefix->kind == DETAIL)
        return row->stamped;
    return memchr(text.ptr, prefix->mark, DJ_MIN(text.len, (size_t)HEAD)) != NULL;
}

static bool take_one(dj_row *row, dj_slice text)
{
    for (size_t i = 0; text.len && i < DJ_COUNT(prefixes); i++) {
        dj_captures found;
        if (!is_worth_trying(&prefixes[i], row, text) ||
            !dj_pattern_find(&found, &prefixes[i].pattern, text))
            continue;
        dj_severity level = level_named(found.group[LEVEL_GROUP]);
        row->level = level ? level : row->level;
        if (found.group[ORIGIN_GROUP].len)
            row->origin = found.group[ORIGIN_GROUP];
        row->stamped |= prefixes[i].kind != QUOTING;
        row->text = dj_slice_from(text, found.group[0].len);
        dj_take_prefix(&row->text, DJ_S(" "));
        return true;
    }
    return false;
}

static bool is_space_or_control(char c)
{
    return (unsigned char)c <= ' ';
}

void dj_row_strip(dj_row *row)
{
    size_t indent = dj_run_end(row->text, 0, is_space_or_control);
    for (int i = 0; i < MOST_PREFIXES && take_one(row, dj_slice_from(row->text, indent)); i++)
        indent = dj_run_end(row->text, 0, is_space_or_control);
    row->indent = (uint16_t)DJ_MIN(indent, (size_t)UINT16_MAX);
    row->text = dj_slice_trim_end(dj_slice_from(row->text, indent));
    if (dj_slice_ends(row->text, DJ_S("│")))
        row->text = dj_slice_trim_end(dj_slice_range(row->text, 0, row->text.len - strlen("│")));
}
