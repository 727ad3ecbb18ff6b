#include "cli/help.h"
#include "cli/settings.h"
#include "cli/terminal.h"

#include <signal.h>
#include <sqlite3.h>

static const dj_command *command_named(const char *name)
{
    for (const dj_command *const *command = dj_commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    dj_print(stderr, "dejalog: there is no command \"%s\"%s (see `dejalog --help`)\n", name,
             name[0] == '-' ? ": flags go after the command" : "");
    return NULL;
}

static dejalog_status read_other_settings(dj_invocation *call)
{
    DJ_TRY(dj_read_environment(call));
    DJ_TRY(dj_read_configuration(call));
    return dj_read_fallbacks(call);
}

static int run(const dj_command *command, int count, char **arguments)
{
    dj_invocation call = {.command = command};
    call.values = dj_settings_of(&call.arena, command);
    int code = DJ_EXIT_OK;
    if (dj_read_arguments(&call, count, arguments) != DEJALOG_OK)
        code = dj_call_misuse(&call, "%s", dejalog_status_message());
    else if (call.wants_help)
        dj_help_command(stdout, command);
    else if ((code = dj_exit_code(read_other_settings(&call))) == DJ_EXIT_OK)
        code = command->run(&call);
    dj_store_close(call.store);
    dj_arena_clear(&call.arena);
    return code;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        dj_help_overview(stderr);
        return DJ_EXIT_ERROR;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("dejalog %s\n", dejalog_version());
        return DJ_EXIT_OK;
    }
    bool helping = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
                   strcmp(argv[1], "help") == 0;
    if (helping && argc == 2) {
        dj_help_overview(stdout);
        return DJ_EXIT_OK;
    }
    const dj_command *command = command_named(argv[helping ? 2 : 1]);
    if (!command)
        return DJ_EXIT_ERROR;
    return helping ? run(command, 1, (char *[]){"--help"}) : run(command, argc - 2, argv + 2);
}

static void let_the_write_fail(int signal_number)
{
    (void)signal_number;
}

int main(int argc, char **argv)
{
    /* A file size limit is then a full disk. Unlike SIG_IGN, no child inherits this. */
    signal(SIGXFSZ, let_the_write_fail);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* or every allocation takes one global mutex */
    int code = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return dj_exit_code(dj_fail_errno("cannot write the output"));
    return code;
}
