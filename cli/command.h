/*
 * Subcommands and their settings, as tables. cli/commands/NAME.c defines `dj_NAME_command`; the
 * help, the man page, shell completion and the configuration file's keys all come from there.
 */
#ifndef DJ_CLI_COMMAND_H
#define DJ_CLI_COMMAND_H

#include "kb/store/store.h"

enum {
    DJ_EXIT_OK = 0,
    DJ_EXIT_NO = 1,
    DJ_EXIT_ERROR = 2
};

typedef enum {
    DJ_SETTING_TEXT,
    DJ_SETTING_SWITCH,  /* a flag with no value; true or false elsewhere */
    DJ_SETTING_NUMBER,  /* from `least` to `most` */
    DJ_SETTING_SECONDS, /* "90s", "15m", "6h", "1d"; from `least` to `most` seconds */
    DJ_SETTING_CHOICE,  /* one of `value_name`, which reads "draft|post|off" */
    DJ_SETTING_LIST     /* a flag that may repeat; a list in the file; commas in the environment */
} dj_setting_kind;

/*
 * A flag beats the environment, which beats the configuration file, which beats `fallback`.
 * A setting has a flag, a key or both, and is looked up by either. Secrets are not settings.
 */
typedef struct {
    const char *flag; /* "rate-limit" */
    const char *key;  /* "serve.rate_limit" in the file, and so DEJALOG_SERVE_RATE_LIMIT */
    dj_setting_kind kind;
    const char *value_name; /* "N" */
    const char *fallback;
    int64_t least, most;
    const char *help;
} dj_setting;

/* One run of a subcommand, with every value already checked. */
typedef struct dj_invocation dj_invocation;

enum {
    DJ_SETTING_GROUPS = 4
};

typedef struct {
    const char *name;
    const char *usage;   /* what follows "dejalog NAME"; a line for each form */
    const char *summary; /* one line */
    const char *details; /* paragraphs, wrapped at 80 columns; may be NULL */
    const char *example; /* whole commands, a line each */
    /* Tables that each end with a zeroed row. Every command also takes --db and --config. */
    const dj_setting *settings[DJ_SETTING_GROUPS];
    size_t most_operands; /* SIZE_MAX for any number */
    int (*run)(dj_invocation *call);
} dj_command;

/* By name, and then NULL. */
extern const dj_command *const dj_commands[];

/* Lives until the command returns. */
dj_arena *dj_call_arena(dj_invocation *call);
/* What is left after the flags, each a C string too. Everything after "--" is one. */
const dj_slices *dj_call_operands(const dj_invocation *call);

/* A C string, or NULL if it was not set and has no fallback. */
const char *dj_call_text(const dj_invocation *call, const char *name);
bool dj_call_switch(const dj_invocation *call, const char *name);
int64_t dj_call_number(const dj_invocation *call, const char *name);
const dj_slices *dj_call_list(const dj_invocation *call, const char *name);

/* Opens the database that --db names. It is closed when the command returns. */
dejalog_status dj_call_open_store(dj_store **out, dj_invocation *call, dejalog_open_mode mode);

/* Prints the last failure's message, unless `status` is DEJALOG_OK, and gives the exit code. */
int dj_exit_code(dejalog_status status);
/* Prints the complaint and where the help is, and gives DJ_EXIT_ERROR. */
int dj_call_misuse(const dj_invocation *call, const char *format, ...) DJ_PRINTF(2, 3);

#endif
