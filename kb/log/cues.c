#include "kb/base/phrases.h"
#include "kb/log/row.h"
#include "kb/log/scan.h"

enum {
    LONGEST_CODE = 4
};

typedef enum {
    WORD,     /* a word of a sentence, not a part of a name, a path or a flag */
    STEM,     /* the same, with any ending */
    SUFFIX,   /* a word, or the end of a class's name */
    CAPITALS, /* as it is written here, even inside a name */
    ENDING,   /* no letter follows */
    INNER,    /* as it is written here, and well into the line */
    AFTER_E,  /* the end of a code such as E484 */
    ANYWHERE
} placing;

static const struct cue {
    const char *phrase;
    uint32_t bits;
    placing placing;
} cues[] = {
    {"error", DJ_CUE_ERROR, SUFFIX},
    {"Error", DJ_CUE_CLASS, CAPITALS},
    {".error:", DJ_CUE_CLASS, CAPITALS},
    {"Exception", DJ_CUE_CLASS, CAPITALS},
    {"compiler error:", DJ_CUE_TOOL, ANYWHERE},
    {"LLVM ERROR", DJ_CUE_TOOL, CAPITALS},
    {"CMake Error", DJ_CUE_TOOL, CAPITALS},
    {"from daemon", DJ_CUE_TOOL, WORD},
    {"errors", DJ_CUE_ERROR, WORD},
    {"errored", DJ_CUE_ERROR, WORD},
    {"exception", DJ_CUE_EXCEPTION, SUFFIX},
    {"what():", DJ_CUE_EXCEPTION, ANYWHERE},
    {"terminat", DJ_CUE_EXCEPTION, STEM},
    {"caused by", DJ_CUE_EXCEPTION | DJ_CUE_CLASS, WORD},
    {"** (", DJ_CUE_EXCEPTION, ANYWHERE},
    {"fail", DJ_CUE_FAIL, STEM},
    {"fatal", DJ_CUE_FATAL, WORD},
    {"panic", DJ_CUE_FATAL, STEM},
    {"critical", DJ_CUE_FATAL, ENDING},
    {"assert", DJ_CUE_ASSERT, STEM},
    {"ASSERT", DJ_CUE_ASSERT, CAPITALS},
    {"check failed:", DJ_CUE_ASSERT, ANYWHERE},
    {"RET_CHECK", DJ_CUE_ASSERT, CAPITALS},
    {"segmentation", DJ_CUE_CRASH | DJ_CUE_SIGNAL, WORD},
    {"segfault at", DJ_CUE_KERNEL, WORD},
    {"memory: kill", DJ_CUE_KERNEL, ANYWHERE},
    {"bus error", DJ_CUE_SIGNAL, WORD},
    {"abort trap", DJ_CUE_SIGNAL, WORD},
    {"free(): ", DJ_CUE_HEAP, ANYWHERE},
    {"alloc(): ", DJ_CUE_HEAP, ANYWHERE},
    {"chunk(): ", DJ_CUE_HEAP, ANYWHERE},
    {"core dumped", DJ_CUE_CRASH | DJ_CUE_SIGNAL, WORD},
    {"abort", DJ_CUE_CRASH, STEM},
    {"killed", DJ_CUE_CRASH, WORD},
    {"signal", DJ_CUE_SIGNAL, WORD},
    {"SIGSEGV", DJ_CUE_CRASH, CAPITALS},
    {"SIGABRT", DJ_CUE_CRASH, CAPITALS},
    {"sanitizer:", DJ_CUE_CRASH, ANYWHERE},
    {"overflow", DJ_CUE_CRASH | DJ_CUE_HEAP, STEM},
    {"double free", DJ_CUE_HEAP, WORD},
    {"corrupt", DJ_CUE_CRASH, STEM},
    {"smashing", DJ_CUE_HEAP, WORD},
    {"access violation", DJ_CUE_CRASH, WORD},
    {"illegal instruction", DJ_CUE_CRASH | DJ_CUE_SIGNAL, WORD},
    {"xid", DJ_CUE_KERNEL, WORD},
    {"NVRM:", DJ_CUE_KERNEL, CAPITALS},
    {"BUG:", DJ_CUE_KERNEL, CAPITALS},
    {"warning", DJ_CUE_WARNING, SUFFIX},
    {"_ERROR", DJ_CUE_STATUS, CAPITALS},
    {"_STATUS_", DJ_CUE_STATUS, CAPITALS},
    {"cudaError", DJ_CUE_STATUS, CAPITALS},
    {"hipError", DJ_CUE_STATUS, CAPITALS},
    {"INTERNAL:", DJ_CUE_STATUS, CAPITALS},
    {"UNKNOWN:", DJ_CUE_STATUS, CAPITALS},
    {"UNAVAILABLE:", DJ_CUE_STATUS, CAPITALS},
    {"UNIMPLEMENTED:", DJ_CUE_STATUS, CAPITALS},
    {"_ARGUMENT", DJ_CUE_STATUS, CAPITALS},
    {"_EXHAUSTED", DJ_CUE_STATUS, CAPITALS},
    {"_PRECONDITION", DJ_CUE_STATUS, CAPITALS},
    {"_FOUND:", DJ_CUE_STATUS, CAPITALS},
    {"not found", DJ_CUE_SYSTEM, WORD},
    {"no such", DJ_CUE_SYSTEM, WORD},
    {"denied", DJ_CUE_SYSTEM, WORD},
    {"refused", DJ_CUE_SYSTEM, WORD},
    {"timed out", DJ_CUE_SYSTEM, WORD},
    {"out of memory", DJ_CUE_SYSTEM, WORD},
    {"no space left", DJ_CUE_SYSTEM, WORD},
    {"not permitted", DJ_CUE_SYSTEM, WORD},
    {"already in use", DJ_CUE_SYSTEM, WORD},
    {"reset by peer", DJ_CUE_SYSTEM, WORD},
    {"too many open", DJ_CUE_SYSTEM, WORD},
    {"not recognized", DJ_CUE_SYSTEM, WORD},
    {"not loaded", DJ_CUE_LINKER, WORD},
    {"no rule to", DJ_CUE_SYSTEM, WORD},
    {"undefined", DJ_CUE_SYSTEM, WORD},
    {"undefined reference", DJ_CUE_LINKER, WORD},
    {"undefined symbol", DJ_CUE_LINKER, STEM},
    {"loading shared", DJ_CUE_LINKER, WORD},
    {"symbol not found", DJ_CUE_LINKER, WORD},
    {"' not found", DJ_CUE_LINKER, ANYWHERE},
    {"unresolved", DJ_CUE_SYSTEM, WORD},
    {"multiple definition", DJ_CUE_LINKER, WORD},
    {"duplicate symbol", DJ_CUE_SYSTEM, WORD},
    {"relocation", DJ_CUE_LINKER, WORD},
    {"cannot", DJ_CUE_TROUBLE, WORD},
    {"can not", DJ_CUE_TROUBLE, WORD},
    {"can't", DJ_CUE_TROUBLE, WORD},
    {"could not", DJ_CUE_TROUBLE, WORD},
    {"couldn't", DJ_CUE_TROUBLE, WORD},
    {"unable", DJ_CUE_TROUBLE, WORD},
    {"invalid", DJ_CUE_TROUBLE, WORD},
    {"illegal", DJ_CUE_TROUBLE, WORD},
    {"unknown", DJ_CUE_TROUBLE, WORD},
    {"unexpected", DJ_CUE_TROUBLE, STEM},
    {"unsupported", DJ_CUE_TROUBLE, WORD},
    {"unrecognized", DJ_CUE_TROUBLE, WORD},
    {"incompatible", DJ_CUE_TROUBLE, WORD},
    {"insufficient", DJ_CUE_TROUBLE, WORD},
    {"mismatch", DJ_CUE_TROUBLE, STEM},
    {"missing", DJ_CUE_TROUBLE, WORD},
    {"expected", DJ_CUE_TROUBLE, WORD},
    {"exceeded", DJ_CUE_TROUBLE, WORD},
    {"not enough", DJ_CUE_TROUBLE, WORD},
    {"not find", DJ_CUE_TROUBLE, WORD},
    {"not a valid", DJ_CUE_TROUBLE, WORD},
    {"attempt to", DJ_CUE_TROUBLE, WORD},
    {"no module", DJ_CUE_TROUBLE, WORD},
    {"no kernel", DJ_CUE_TROUBLE, WORD},
    {"no matching", DJ_CUE_TROUBLE, WORD},
    {"has no", DJ_CUE_TROUBLE, WORD},
    {"not exist", DJ_CUE_TROUBLE, WORD},
    {"not match", DJ_CUE_TROUBLE, WORD},
    {"not defined", DJ_CUE_TROUBLE, WORD},
    {"not allowed", DJ_CUE_TROUBLE, WORD},
    {"not support", DJ_CUE_TROUBLE, STEM},
    {"not available", DJ_CUE_TROUBLE, WORD},
    {"not installed", DJ_CUE_TROUBLE, WORD},
    {"not implemented", DJ_CUE_TROUBLE, WORD},
    {"not compatible", DJ_CUE_TROUBLE, WORD},
    {"out of bounds", DJ_CUE_TROUBLE, WORD},
    {"out of range", DJ_CUE_TROUBLE, WORD},
    {"E: ", DJ_CUE_NUMBERED, AFTER_E},
    {"0: ", DJ_CUE_NUMBERED, AFTER_E},
    {"1: ", DJ_CUE_NUMBERED, AFTER_E},
    {"2: ", DJ_CUE_NUMBERED, AFTER_E},
    {"3: ", DJ_CUE_NUMBERED, AFTER_E},
    {"4: ", DJ_CUE_NUMBERED, AFTER_E},
    {"5: ", DJ_CUE_NUMBERED, AFTER_E},
    {"6: ", DJ_CUE_NUMBERED, AFTER_E},
    {"7: ", DJ_CUE_NUMBERED, AFTER_E},
    {"8: ", DJ_CUE_NUMBERED, AFTER_E},
    {"9: ", DJ_CUE_NUMBERED, AFTER_E},
    {"exit", DJ_CUE_EXIT, STEM},
    {"non-zero", DJ_CUE_EXIT, WORD},
    {"not ok", DJ_CUE_MARK, WORD},
    {"✗", DJ_CUE_MARK, ANYWHERE},
    {"✘", DJ_CUE_MARK, ANYWHERE},
    {"✖", DJ_CUE_MARK, ANYWHERE},
    {"✕", DJ_CUE_MARK, ANYWHERE},
    {"×", DJ_CUE_MARK, ANYWHERE},
    {"❌", DJ_CUE_MARK, ANYWHERE},
    {"●", DJ_CUE_MARK, ANYWHERE},
    {".py:", DJ_CUE_PLACE, ANYWHERE},
    {".py in ", DJ_CUE_PLACE, ANYWHERE},
    {".pyc in ", DJ_CUE_PLACE, ANYWHERE},
    {".lua:", DJ_CUE_PLACE, ANYWHERE},
    {"\"]:", DJ_CUE_PLACE, ANYWHERE},
    {".rb:", DJ_CUE_PLACE, ANYWHERE},
    {".go:", DJ_CUE_PLACE, ANYWHERE},
    {": in function", DJ_CUE_PLACE, ANYWHERE},
    {"[0x", DJ_CUE_PLACE, ANYWHERE},
    {"+0x", DJ_CUE_PLACE, ANYWHERE},
    {".dll!", DJ_CUE_PLACE, ANYWHERE},
    {".exe!", DJ_CUE_PLACE, ANYWHERE},
    {".pyd!", DJ_CUE_PLACE, ANYWHERE},
    {"I ", DJ_CUE_SPEECH, WORD},
    {"I'", DJ_CUE_SPEECH, WORD},
    {"my ", DJ_CUE_SPEECH, WORD},
    {"me", DJ_CUE_SPEECH, WORD},
    {"we ", DJ_CUE_SPEECH, WORD},
    {"our ", DJ_CUE_SPEECH, WORD},
    {"it's", DJ_CUE_SPEECH, WORD},
    {"thank", DJ_CUE_SPEECH, STEM},
    {"seems", DJ_CUE_SPEECH, WORD},
    {"would", DJ_CUE_SPEECH, WORD},
    {"anyone", DJ_CUE_SPEECH, WORD},
    {"getting", DJ_CUE_SPEECH, WORD},
    {"version", DJ_CUE_FACT, STEM},
    {"File \"", DJ_CUE_FLAT, INNER},
    {"Traceback (", DJ_CUE_FLAT, INNER},
    {"stack traceback:", DJ_CUE_FLAT, INNER},
    {") at ", DJ_CUE_FLAT, INNER},
    {"  at ", DJ_CUE_FLAT, INNER},
    {"\tat ", DJ_CUE_FLAT, INNER},
    {"stack backtrace:", DJ_CUE_FLAT, INNER},
    {" note: ", DJ_CUE_FLAT, INNER},
    {" #1 ", DJ_CUE_FLAT, INNER},
    {" 2: 0x", DJ_CUE_FLAT, INNER},
    {"&lt;", DJ_CUE_CODED, ANYWHERE},
    {"&gt;", DJ_CUE_CODED, ANYWHERE},
    {"&amp;", DJ_CUE_CODED, ANYWHERE},
    {"&quot;", DJ_CUE_CODED, ANYWHERE},
    {"&apos;", DJ_CUE_CODED, ANYWHERE},
    {"&nbsp;", DJ_CUE_CODED, ANYWHERE},
    {"&#", DJ_CUE_CODED, ANYWHERE},
    {"<br", DJ_CUE_CODED, ANYWHERE},
    {"^@", DJ_CUE_CODED, ANYWHERE},
    {"#012", DJ_CUE_CODED, ANYWHERE},
    {"[0m", DJ_CUE_CODED, ANYWHERE},
    {"[0;", DJ_CUE_CODED, ANYWHERE},
    {"[1;3", DJ_CUE_CODED, ANYWHERE},
    {"[31m", DJ_CUE_CODED, ANYWHERE},
    {"[91m", DJ_CUE_CODED, ANYWHERE},
    {"‘", DJ_CUE_CODED, ANYWHERE},
    {"’", DJ_CUE_CODED, ANYWHERE},
    {"“", DJ_CUE_CODED, ANYWHERE},
    {"”", DJ_CUE_CODED, ANYWHERE},
    {"：", DJ_CUE_CODED, ANYWHERE},
    {"\xC2\xA0", DJ_CUE_CODED, ANYWHERE},
    {"\xEF\xBB\xBF", DJ_CUE_CODED, ANYWHERE},
};

static bool opens_word(dj_slice text, size_t at)
{
    char last = dj_at(text, at - 1);
    if (dj_at(text, at - 2) == '\\' && last == 'n')
        return true;
    return !dj_is_word(last) && !dj_among(last, "/-.$");
}

static bool closes_word(dj_slice text, size_t at)
{
    char next = dj_at(text, at);
    if (dj_among(next, "./-@:"))
        return next == ':' ? dj_at(text, at + 1) != ':' : !dj_is_alpha(dj_at(text, at + 1));
    return !dj_is_word(next);
}

static bool is_placed(const struct cue *cue, dj_slice text, size_t start, size_t end)
{
    switch (cue->placing) {
    case WORD:
        return opens_word(text, start) &&
               (!dj_is_word(text.ptr[end - 1]) || closes_word(text, end));
    case STEM:
        return opens_word(text, start) && closes_word(text, dj_run_end(text, end, dj_is_alpha));
    case SUFFIX:
        return (opens_word(text, start) || dj_is_upper(text.ptr[start]) ||
                dj_at(text, end) == ':') &&
               closes_word(text, end);
    case CAPITALS:
        return memcmp(text.ptr + start, cue->phrase, end - start) == 0;
    case ENDING:
        return !dj_is_alpha(dj_at(text, end));
    case AFTER_E:
        start = dj_run_start(text, start + 1, LONGEST_CODE, dj_is_digit) - 1;
        return dj_at(text, start) == 'E' && !dj_is_word(dj_at(text, start - 1));
    case INNER:
        return memcmp(text.ptr + start, cue->phrase, end - start) == 0 &&
               dj_run_end(text, 0, dj_is_blank) < start;
    default:
        return true;
    }
}

uint32_t dj_cues_in(dj_slice text)
{
    static dj_phrase_table table = DJ_PHRASE_TABLE(cues);
    uint32_t found = 0;
    for (dj_phrase_scan s = dj_phrases_scan(dj_phrase_table_get(&table), text);
         dj_phrases_next(&s);)
        if ((~found & cues[s.index].bits) && is_placed(&cues[s.index], text, s.start, s.end))
            found |= cues[s.index].bits;
    return found;
}
