/* What an error's own words say of its worth. */
#include "kb/base/phrases.h"
#include "kb/log/findings.h"
#include "kb/log/scan.h"

typedef enum {
    VERDICT, /* a step gives up, because of something that it printed before */
    SEQUEL,  /* follows from another failure, but narrows it down */
    HEADING, /* only introduces the failure */
    COMMON,  /* a cause, but one that a great many faults share */
    BROAD,   /* says what kind of failure it is, but not where or why */
    MISSING, /* of something that it names */
    HARMLESS
} meaning;

/* Looked for in signatures, where "#" stands for a number. */
static const struct saying {
    const char *phrase;
    meaning meaning;
} sayings[] = {
    {"exit code", VERDICT},
    {"exit status", VERDICT},
    {"exitcode", VERDICT},
    {"exited with", VERDICT},
    {"non-zero exit", VERDICT},
    {"non-zero code", VERDICT},
    {"*** [", VERDICT},
    {"recipe for target", VERDICT},
    {"build stopped", VERDICT},
    {"build failed", VERDICT},
    {"aborting due to", VERDICT},
    {"too many errors emitted", VERDICT},
    {"C2220", VERDICT},
    {"MSB3721", VERDICT},
    {"MSB3073", VERDICT},
    {"could not compile", VERDICT},
    {"didn't exit successfully", VERDICT},
    {"did not run successfully", VERDICT},
    {"did not complete successfully", VERDICT},
    {"subprocess-exited-with-error", VERDICT},
    {"failed building wheel", VERDICT},
    {"could not build wheels", VERDICT},
    {"failed to build", VERDICT},
    {"configuring incomplete", VERDICT},
    {"execution failed for task", VERDICT},
    {"ELIFECYCLE", VERDICT},
    {"ChildFailedError", VERDICT},
    {"CalledProcessError", VERDICT},
    {"unexpected panic", VERDICT},
    {"unexpected failure", VERDICT},
    {"unexpectedly panicked", VERDICT},
    {"explicit failure", VERDICT},
    {"root task failed", VERDICT},
    {"Box<Any>", VERDICT},
    {"Box<dyn Any>", VERDICT},
    {"~Any", VERDICT},
    {"unresolved externals", VERDICT},
    {"KeyboardInterrupt", VERDICT},
    {"CancelledError", VERDICT},
    {"error detected while processing", VERDICT},
    {"terminated with", VERDICT},
    {"failed with status", VERDICT},
    {"failed at the", VERDICT},
    {"commands failed", VERDICT},
    {"legacy-install-failure", VERDICT},
    {"while trying to install package", VERDICT},
    {".py FAILED", VERDICT},
    {"linker command failed", VERDICT},
    {"symbol(s) not found for", VERDICT},
    {"see above", SEQUEL},
    {"see stack trace", SEQUEL},
    {"errors above", SEQUEL},
    {"from a child proc", SEQUEL},
    {"already dead", SEQUEL},
    {"see log", SEQUEL},
    {"see the log", SEQUEL},
    {"root cause above", SEQUEL},
    {"output above", SEQUEL},
    {"previous error", SEQUEL},
    {"failed to execute goal", SEQUEL},
    {"unable to find an engine", SEQUEL},
    {"failed to get convolution algorithm", SEQUEL},
    {"unable to find a valid cudnn algorithm", SEQUEL},
    {"connection closed by peer", SEQUEL},
    {"BackendCompilerFailed: backend=", SEQUEL},
    {"died unexpectedly", SEQUEL},
    {"sub-exception", HEADING},
    {"exception in ASGI application", HEADING},
    {"FATAL EXCEPTION: ", HEADING},
    {"defined at (most recent call last)", HEADING},
    {"on a `None` value", COMMON},
    {"explicit panic", COMMON},
    {"Entering directory", COMMON},
    {" on address #", COMMON},
    {"on unknown address", COMMON},
    {"detected memory leaks", COMMON},
    {"leaked in #", COMMON},
    {"Exception Type: EXC_", COMMON},
    {"EXC_BAD_ACCESS", COMMON},
    {"EXC_CRASH", COMMON},
    {"entered unreachable code", COMMON},
    {"index out of bounds: the len", COMMON},
    {"list index out of range", COMMON},
    {"nil pointer dereference", COMMON},
    {"SUMMARY: AddressSanitizer", COMMON},
    {"Box<Any>", COMMON},
    {"Box<dyn Any>", COMMON},
    {"not equal to tolerance", COMMON},
    {"arrays are not", COMMON},
    {"are not close", COMMON},
    {"not a git repository", COMMON},
    {"ptrace: Operation not permitted", COMMON},
    {"out of memory", BROAD},
    {"failed to allocate", BROAD},
    {"illegal memory access", BROAD},
    {"device-side assert", BROAD},
    {"unspecified launch failure", BROAD},
    {"&& \"index out of bounds\"", BROAD},
    {"srcIndex < srcSelectDimSize", BROAD},
    {"collective operation timeout", BROAD},
    {"detected by watchdog", BROAD},
    {"NCCL operations have failed", BROAD},
    {"unhandled system error", BROAD},
    {"unhandled cuda error", BROAD},
    {"connection refused", BROAD},
    {"connection reset", BROAD},
    {"broken pipe", BROAD},
    {"TimeoutError", BROAD},
    {"JSONDecodeError", BROAD},
    {"segfault at", BROAD},
    {"null pointer", BROAD},
    {"integer overflow", BROAD},
    {"No such file or directory: '<path>'", BROAD},
    {"Permission denied: '<path>'", BROAD},
    {"double free or corruption", BROAD},
    {"overflowed its stack", BROAD},
    {"maximum recursion depth", BROAD},
    {"undeclared", MISSING},
    {"not declared", MISSING},
    {"implicit declaration", MISSING},
    {"undefined reference", MISSING},
    {"undefined symbol", MISSING},
    {"unresolved external symbol", MISSING},
    {"is not defined", MISSING},
    {"has no attribute", MISSING},
    {"no member named", MISSING},
    {"is not a member of", MISSING},
    {"no module named", MISSING},
    {"cannot import name", MISSING},
    {"unexpected keyword argument", MISSING},
    {"cannot open shared object", MISSING},
    {"you can ignore this", HARMLESS},
    {"successful NUMA node read", HARMLESS},
    {"could not open file to read NUMA node", HARMLESS},
    {"your CPU supports instructions", HARMLESS},
    {"attempting to register factory", HARMLESS},
    {"computation placer already registered", HARMLESS},
    {"all log messages before absl", HARMLESS},
    {"TF-TRT Warning", HARMLESS},
    {"is not a symbolic link", HARMLESS},
    {"running pip as the 'root' user", HARMLESS},
    {"you are using pip version", HARMLESS},
    {"setting OMP_NUM_THREADS", HARMLESS},
    {"destroy_process_group() was not called", HARMLESS},
    {"resource_tracker: there appear", HARMLESS},
    {"debconf: ", HARMLESS},
    {"disabling address space randomization", HARMLESS},
    {"skipping optional dependency", HARMLESS},
    {"a complete log of this run", HARMLESS},
    {"not a problem with npm", HARMLESS},
    {"not a problem with pip", HARMLESS},
    {"might be asynchronously reported", HARMLESS},
    {"to enable device-side assertions", HARMLESS},
};

/* A signature of these words alone says that something failed, and no more. */
static const char hollow_words[] =
    "error errors failed failure failures fail failing fatal exception the a an with in on at of to for by was has have is and "
    "path url test tests build command process program job task step script code status exit exited "
    "signal received terminated segmentation fault core dumped aborted abort trap killed bus "
    "sigsegv sigabrt sigkill sigterm python runtimeerror assertionerror unknown internal occurred "
    "compilation generated passed skipped total found some there were one more warning warnings "
    "ok result ignored measured filtered out errno terminate called recursively unhandled thread main "
    "or problem problems summary cuda  nullpointerexception panic compiler caused during handling above another following direct cause";

static bool is_hollow(dj_slice signature)
{
    for (size_t at = 0, end = 0; at < signature.len; at = end + 1) {
        end = dj_run_end(signature, at, dj_is_word);
        dj_slice word = dj_slice_range(signature, at, end);
        if (word.len > 1 && !dj_is_digit(word.ptr[0]) && !dj_is_listed(word, hollow_words))
            return false;
    }
    return true;
}

/* CUDNN_STATUS_BAD_PARAM, CUDA_ERROR_NO_DEVICE, cudaErrorInvalidValue. */
static bool is_status_name(dj_slice word)
{
    return dj_slice_has(word, DJ_S("_STATUS_")) || dj_slice_has(word, DJ_S("_ERROR_")) ||
           (dj_is_lower(dj_at(word, 0)) && dj_slice_has(word, DJ_S("Error")));
}

/* The only numbers that masking leaves are codes. */
dj_slice dj_signature_status(dj_slice signature)
{
    dj_slice code = {0};
    for (size_t at = 0, end = 0; at < signature.len; at = end + 1) {
        end = dj_run_end(signature, at, dj_is_word);
        dj_slice word = dj_slice_range(signature, at, end);
        if (is_status_name(word))
            return word;
        if (!code.len && dj_is_digit(dj_at(word, 0)))
            code = word;
    }
    return code;
}

void dj_finding_judge(dj_finding *finding)
{
    static dj_phrase_table table = DJ_PHRASE_TABLE(sayings);
    dj_error *error = &finding->error;
    unsigned said = 0;
    for (dj_phrase_scan s = dj_phrases_scan(dj_phrase_table_get(&table), error->signature);
         dj_phrases_next(&s);)
        said |= 1U << sayings[s.index].meaning;
    bool hollow = is_hollow(error->signature);
    bool is_bare_exception = dj_slice_find_char(error->signature, ' ') == DJ_NOWHERE &&
                             finding->weight >= DJ_WEIGHT_SURE;
    error->is_verdict = (said & 1U << VERDICT) && error->role <= DJ_ROLE_SYMPTOM;
    error->generic = hollow || (said & (1U << VERDICT | 1U << HEADING | 1U << COMMON));
    error->ambiguous = said & 1U << BROAD;
    error->lacks_name = said & 1U << MISSING;
    error->slight = finding->weight <= DJ_WEIGHT_HINT ||
                    (error->role == DJ_ROLE_WARNING && !finding->complains);
    if (said & 1U << HARMLESS)
        error->role = DJ_ROLE_NOISE;
    else if (error->role == DJ_ROLE_CAUSE &&
             ((hollow && !is_bare_exception) ||
              (said & (1U << VERDICT | 1U << SEQUEL | 1U << HEADING))))
        error->role = DJ_ROLE_SYMPTOM;
}

const char *dj_role_name(dj_role role)
{
    static const char *const names[] = {"cause", "symptom", "warning", "noise"};
    return names[role];
}
