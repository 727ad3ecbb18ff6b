#include "kb/log/stacks.h"

#include "kb/base/pattern.h"
#include "kb/log/scan.h"

#define DIGITS "0123456789"
#define HEX "(?:0x)?[\\da-fA-F]{6,}"

enum {
    MOST_FRAMES = 128,
    MOST_OUTER_FRAMES = 1024, /* of a stack printed outermost first, whose end matters most */
    MOST_WRAPPED_ROWS = 12,
    LONGEST_GAP = 3,
    LONGEST_NUMBERED_GAP = 12,
    DEEPEST_REPORTER = 16
};

typedef enum {
    PLAIN,    /* innermost first, after the message */
    DEBUGGER, /* the same, but a frame may wrap, and its variables follow it */
    PYTHON,   /* outermost first with source code, before the message */
    GO        /* a function's row, then its file's */
} layout;

/*
 * A row is tried on lines that begin with one of `firsts`, or else have DJ_CUE_PLACE. The three
 * numbers are the groups that hold a frame's index, function and file; 0 where there is none.
 */
struct dj_stack_format {
    const char *firsts;
    layout layout;
    int index, function, file;
    dj_pattern pattern;
};

static dj_stack_format formats[] = {
    /* Python's faulthandler, which has no comma before "in" */
    {"F", PLAIN, 0, 2, 1, DJ_PATTERN("^File \"([^\"]+)\", line \\d+ in (\\S+)")},
    /* Python, and IPython from version 8 */
    {"FC", PYTHON, 0, 2, 1,
     DJ_PATTERN(
         "^(?|File \"([^\"]+)\", line \\d+(?:, in (\\S+))?|File (.+?):\\d+(?:, in ([^\\s(]+)|$)|Cell In ?\\[\\d+\\], line \\d+()(?:, in ([^\\s(]+))?)")},
    /* Older IPython, rich and pytest */
    {NULL, PYTHON, 0, 2, 1,
     DJ_PATTERN("^(\\S[^:]*(?::\\\\[^:]*)?\\.pyc?)(?::\\d+:?)? in ([\\w<>.]+)(?:\\(|$)")},
    {"<", PYTHON, 0, 1, 0, DJ_PATTERN("^<ipython-input\\S+> in ([\\w<>.]+)")},
    /* PHP */
    {"#", PLAIN, 1, 3, 2, DJ_PATTERN("^#(\\d+) (\\S+\\.php)\\(\\d+\\): ([^(]+)")},
    /* Android's tombstones */
    {"#", PLAIN, 1, 3, 2,
     DJ_PATTERN("^#(\\d+) ++pc " HEX " +(\\S+)(?: \\((?!BuildId)(.+?)\\+\\d+\\))?")},
    /* gdb */
    {"#", DEBUGGER, 1, 2, 0,
     DJ_PATTERN(
         "^#(\\d+) ++(?:" HEX
         " in (?=.* \\((?:\\)|\\w+(?:@entry)?=|\\.\\.\\.|$))|(?=[*\\w:~<>.]+ \\((?:\\)|\\w+=|$)|\\S+::.* \\(|<signal ))(.+?)(?: \\((?!anon).*)?$")},
    /* Sanitizers, LLVM, systemd-coredump, and gdb's where the arguments wrapped */
    {"#", DEBUGGER, 1, 2, 3,
     DJ_PATTERN(
         "^#(\\d+) ++(?:" HEX
         "(?: in)?|(?=.*\\+0x[\\da-f]+\\)))(?: ++([^(/].*?)){0,1}?(?:(?<! ) ++\\(?(\\S*[/.]\\S*?)(?: ?\\+ ?0x[\\da-f]+\\).*|:\\d+(?::\\d+)?(?: \\(.*)?))?$")},
    /* lldb and c10 */
    {"f*", PLAIN, 1, 2, 3,
     DJ_PATTERN("^(?:\\* )?frame #(\\d+): (?:" HEX
                " [^`]*`)?(.+?)(?: \\+ (?:0x)?[\\da-f]+)?(?: \\(0x\\w+ in (.+)\\)| at \\S+)?$")},
    /* macOS crash reports and backtrace_symbols() */
    {DIGITS, PLAIN, 1, 3, 2,
     DJ_PATTERN("^(\\d+) +(\\S+)\\s+0x[\\da-f]{6,} (.+?)(?: \\+ \\d+.*)?$")},
    /* Rust with addresses, and V8 */
    {DIGITS, PLAIN, 1, 2, 0, DJ_PATTERN("^(\\d+): +0x[\\da-f]+(?: - | )(.+?)(?: \\[/.*)?$")},
    /* Rust without */
    {DIGITS, PLAIN, 1, 2, 0,
     DJ_PATTERN(
         "^(\\d+): +(<.+>::\\S+|[\\w$]+::\\S+(?: .*>\\S*)?|_\\w+|rust_\\w+|main|<unknown>|start_thread|clone3?)$")},
    /* Valgrind */
    {"ab", PLAIN, 0, 1, 2,
     DJ_PATTERN("^(?:at|by) 0x[\\dA-F]+: (.+?)(?: \\((?:in )?([^()]+?)(?::\\d+)?\\))?$")},
    /* Java, Kotlin and Scala; Node; .NET, in any language */
    {"a", PLAIN, 0, 1, 2,
     DJ_PATTERN(
         "^at (?|(?:\\S*/)?([\\w$.<>-]+)\\((?:([\\w$-]+\\.\\w+)(?::\\d+)?|Native Method|Unknown Source[:\\d]*)\\)"
         "|(?:async |new )?(\\S+)(?: \\[as \\S+\\])? \\((?:(.+?):\\d+(?::\\d+)?|native|<anonymous>)\\)|()(\\S+\\.[cm]?[jt]sx?):\\d+:\\d+$)")},
    {"abe\xE5\xD0", PLAIN, 0, 1, 2,
     DJ_PATTERN(
         "^(?:at|bei|en|在|в|場所) ([A-Z]\\w*\\.[^\\s(]+) ?\\([^()]*\\)(?:.* in (.+):(?:line )?\\d+)?")},
    /* glog, absl and folly */
    {"@P", PLAIN, 0, 1, 0, DJ_PATTERN("^(?:PC: )?@ +" HEX " +(?:(?:\\d+|\\(unknown\\)) +)?(.+)")},
    /* Lua */
    {NULL, PLAIN, 0, 2, 1,
     DJ_PATTERN(
         "^(.+?)(?::\\d+)?: in (?:(?:function|method|field|upvalue|local|global) (?:['`](.+)'|<.*>)|main chunk)$")},
    /* Ruby */
    {NULL, PLAIN, 0, 2, 1, DJ_PATTERN("^(?:from |# )?(\\S+\\.rb):\\d+:in [`']([^']+)'$")},
    /* glibc's backtrace() */
    {NULL, PLAIN, 0, 2, 1,
     DJ_PATTERN("^(?:\\[ ?\\d+\\] )?([^\\s(]+)\\((\\S*?)\\+0x[\\da-f]+\\) ?\\[0x[\\da-f]+\\]$")},
    /* Visual Studio and WinDbg */
    {NULL, PLAIN, 0, 2, 1,
     DJ_PATTERN(
         "^(?:\\[Inline Frame\\] )?([\\w.-]+\\.(?:dll|exe|pyd))!(.+?)(?: Line \\d+|\\t|\\+0x|$)")},
    /* The Linux kernel */
    {NULL, PLAIN, 0, 1, 2,
     DJ_PATTERN("^(?:\\? )?([\\w.]+)\\+0x[\\da-f]+/0x[\\da-f]+(?: \\[(\\w+))?")},
};

static dj_stack_format go_format = {
    "", GO,
    0,  1,
    0,  DJ_PATTERN("^(?:created by )?(?:\\S*/)?([^\\s/]+?)(?:\\([^()]*\\)| in goroutine \\d+)?$")};
/* TensorFlow's traces have nothing but a name a row, between two marks. */
static dj_stack_format bare_format = {
    "", PLAIN, 0, 1, 0, DJ_PATTERN("^(?!\\*\\*\\*)([\\w:~]+(?:[(<[].*)?)$")};

/* The functions between a failure and the printing of its stack. */
static dj_pattern reporter = DJ_PATTERN(
    "^_*(?:raise|abort|gsignal|kernel_vsyscall|pthread_kill\\w*|assert_(?:fail\\w*|rtn)|libc_message|malloc_printerr|restore_rt|sigtramp"
    "|signal handler called|g_(?:assert\\w*|logv?)|cxa_(?:re)?throw|std::terminate|(?:rust_)?begin_unwind\\w*|rust_(?:panic|fail)\\w*|panic|runtime\\.gopanic"
    "|(?:std::|core::)?(?:panicking::(?!try|catch)|(?:rt::)?unwind::begin|failure::|sys\\w*::(?:\\w+::)*backtrace::(?!__rust_begin)|rt::backtrace::).*"
    "|c10::(?:Error::Error|detail::torchCheckFail)|(?:google|absl|tsl|tensorflow)::.*(?:LogMessage|CurrentStackTrace).*)$");

static bool names_place(dj_slice text)
{
    return dj_slice_starts(text, DJ_S("at ")) || dj_slice_starts(text, DJ_S("from "));
}

/* gdb breaks a frame among its arguments and before its file. */
static void read_wrapped(dj_printed_frame *frame, dj_rows rows)
{
    static dj_pattern place = DJ_PATTERN("(?:^|\\) +)(?:at|from) (\\S+?)(?::\\d+)?$");
    for (; frame->rows < DJ_MIN(rows.count, (size_t)MOST_WRAPPED_ROWS); frame->rows++) {
        dj_slice last = rows.row[frame->rows - 1].text;
        dj_slice next = rows.row[frame->rows].text;
        if (next.ptr[0] == '#' ||
            !(dj_among(last.ptr[last.len - 1], "(,=") || names_place(next) ||
              dj_count_of(next, dj_is_closing) > dj_count_of(next, dj_is_opening) ||
              next.ptr[0] == '('))
            break;
    }
    dj_captures found;
    if (!frame->file.len && dj_pattern_find(&found, &place, rows.row[frame->rows - 1].text))
        frame->file = found.group[1];
}

/* Rust and Go give a frame's file on the next row. */
static bool read_place(dj_printed_frame *frame, dj_rows rows)
{
    static dj_pattern place =
        DJ_PATTERN("^(?|at (\\S+?):\\d+(?::\\d+)?|(\\S+\\.(?:go|s)):\\d+(?: \\+0x.*)?)$");
    dj_captures found;
    if (rows.count < 2 || !dj_pattern_find(&found, &place, rows.row[1].text))
        return false;
    frame->file = found.group[1];
    frame->rows = 2;
    return true;
}

static bool read_as(dj_printed_frame *out, dj_stack_format *format, dj_slice text)
{
    dj_captures found;
    if (!dj_pattern_find(&found, &format->pattern, text))
        return false;
    found.group[0] = (dj_slice){0};
    *out =
        (dj_printed_frame){format, found.group[format->function], found.group[format->file], -1, 1};
    dj_slice_to_number(&out->index, found.group[format->index]);
    return true;
}

static bool precedes_go_file(dj_rows rows)
{
    return rows.count > 1 && (rows.row[1].cues & DJ_CUE_PLACE) &&
           dj_slice_has(rows.row[1].text, DJ_S(".go:"));
}

bool dj_frame_read(dj_printed_frame *out, const dj_stack_reader *reader, dj_rows rows)
{
    dj_slice text = rows.row->text;
    for (size_t i = 0; i < DJ_COUNT(formats); i++) {
        dj_stack_format *format = &formats[i];
        if (!(format->firsts ? dj_among(text.ptr[0], format->firsts)
                             : rows.row->cues & DJ_CUE_PLACE) ||
            !read_as(out, format, text))
            continue;
        if (format->layout == DEBUGGER)
            read_wrapped(out, rows);
        else if (format->index && !format->file)
            read_place(out, rows);
        return true;
    }
    if (dj_slice_starts(text, DJ_S("*** Begin stack trace"))) {
        *out = (dj_printed_frame){.format = &bare_format, .index = -1, .rows = 1};
        return true;
    }
    if (reader->format == &bare_format && reader->gap == 0)
        return read_as(out, &bare_format, text);
    return precedes_go_file(rows) && read_as(out, &go_format, text) && read_place(out, rows);
}

bool dj_stack_goes_on(const dj_stack_reader *reader, const dj_printed_frame *frame)
{
    if (!reader->format || reader->format->layout != frame->format->layout)
        return false;
    if (frame->index >= 0 || reader->last_index >= 0)
        return frame->index > reader->last_index && reader->last_index >= 0;
    return reader->gap == 0 || frame->format->layout == PYTHON;
}

void dj_stack_add(dj_stack_reader *reader, dj_arena *arena, const dj_printed_frame *frame,
                  const dj_row *row)
{
    reader->format = frame->format;
    reader->last_index = frame->index;
    reader->gap = reader->since_frame = 0;
    reader->indent = row->indent;
    size_t most = frame->format->layout == PYTHON ? MOST_OUTER_FRAMES : MOST_FRAMES;
    if (reader->skips_names || reader->frames.count == most ||
        (frame->format == &bare_format && !frame->function.len))
        return;
    *DJ_PUSH(arena, &reader->frames) =
        (dj_frame){dj_symbol_clean(arena, frame->function), dj_base_name(frame->file)};
}

static bool is_python_source(const dj_stack_reader *reader, const dj_row *row)
{
    static dj_pattern listing = DJ_PATTERN(
        "^(?:(?:-*> *|❱ *)?\\d+(?: |$)|[~^]+$|\\(?\\.\\.\\.|\\[Previous line|Node: '|╭|╰)");
    static dj_pattern message = DJ_PATTERN(
        "^(?:[\\w.]*(?:Error|Exception|Interrupt|Exit)(?:: |:?$)|(?!self\\.)\\w+(?:\\.\\w+)+: |Traceback )");
    if (dj_pattern_find(NULL, &listing, row->text))
        return true;
    if (dj_pattern_find(NULL, &message, row->text))
        return false;
    return row->indent > reader->indent ||
           (reader->since_frame == 0 && row->indent == reader->indent && !row->after_blank);
}

static bool is_variable(const dj_stack_reader *reader, const dj_row *row)
{
    static dj_pattern variable = DJ_PATTERN(
        "^(?:[\\w<>:$ ]{1,60} = |No (?:local|symbol table)|\\d+\\t|\\d+ +\\S+: No such file|Backtrace stopped|Cannot access memory|\\w{2,7} +0x[\\da-f]+\\s|[{}\"]|0x[\\da-f]+[ ,}]|---Type <return>)");
    return (reader->gap == 0 && row->indent > reader->indent && !row->after_blank) ||
           dj_pattern_find(NULL, &variable, row->text);
}

bool dj_stack_take_filler(dj_stack_reader *reader, dj_row *row)
{
    if (!reader->format)
        return false;
    if (reader->format->layout == DEBUGGER && is_variable(reader, row))
        row->kind = DJ_LINE_ENVIRONMENT;
    else if (reader->format->layout == PYTHON && is_python_source(reader, row))
        row->kind = DJ_LINE_FRAME;
    else
        return false;
    reader->gap = 0;
    reader->since_frame++;
    return true;
}

bool dj_stack_awaits_message(const dj_stack_reader *reader)
{
    return reader->format && reader->format->layout == PYTHON;
}

bool dj_stack_skip(dj_stack_reader *reader)
{
    reader->since_frame++;
    return reader->format &&
           ++reader->gap > (reader->last_index < 0 ? LONGEST_GAP : LONGEST_NUMBERED_GAP);
}

static void reverse(dj_stack *stack)
{
    for (size_t i = 0; i < stack->count / 2; i++) {
        dj_frame frame = stack->items[i];
        stack->items[i] = stack->items[stack->count - 1 - i];
        stack->items[stack->count - 1 - i] = frame;
    }
}

dj_stack dj_stack_close(dj_stack_reader *reader, bool *reports_failure)
{
    dj_stack stack = reader->frames;
    size_t reporters = 0;
    if (dj_stack_awaits_message(reader))
        reverse(&stack);
    else
        for (size_t i = 0; i < DEEPEST_REPORTER && i + 1 < stack.count; i++)
            if (dj_pattern_find(NULL, &reporter, stack.items[i].function))
                reporters = i + 1;
    *reports_failure = reporters > 0;
    *reader = (dj_stack_reader){.skips_names = reader->skips_names};
    size_t count = DJ_MIN(stack.count - reporters, (size_t)MOST_FRAMES);
    return (dj_stack){count ? stack.items + reporters : NULL, count, count};
}
