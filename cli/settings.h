/* The values of one run's settings, and where they come from. For cli/ itself. */
#ifndef DJ_CLI_SETTINGS_H
#define DJ_CLI_SETTINGS_H

#include "cli/command.h"

typedef struct {
    const dj_setting *setting;
    bool given;
    dj_slices texts; /* C strings too; one, unless it is a list */
    int64_t number;  /* of a number, seconds or a switch */
} dj_setting_value;

typedef DJ_ARRAY(dj_setting_value) dj_setting_values;

struct dj_invocation {
    const dj_command *command;
    dj_arena arena;
    dj_setting_values values;
    dj_slices operands;
    bool wants_help;
    dj_store *store;
};

/* The command's settings and then the common ones, with no values yet. */
dj_setting_values dj_settings_of(dj_arena *arena, const dj_command *command);

/* Whether its value names a file or a folder. */
bool dj_setting_is_path(const dj_setting *setting);

/* Checks `text` and takes it. `origin` names where it was written, for the message. */
dejalog_status dj_setting_assign(dj_setting_value *value, dj_arena *arena, dj_slice text,
                                 const char *origin);

/* "DEJALOG_SERVE_RATE_LIMIT" for the key "serve.rate_limit". */
const char *dj_setting_variable(dj_arena *arena, const dj_setting *setting);

/* Each gives values to the settings that have none yet; they are called in this order. */
dejalog_status dj_read_arguments(dj_invocation *call, int count, char **arguments);
dejalog_status dj_read_environment(dj_invocation *call);
dejalog_status dj_read_configuration(dj_invocation *call);
dejalog_status dj_read_fallbacks(dj_invocation *call);

/* "$VARIABLE/dejalog/NAME", or, without the variable, "$HOME/`in_home`/dejalog/NAME"; or NULL. */
const char *dj_xdg_path(dj_arena *arena, const char *variable, const char *in_home,
                        const char *name);

#endif
