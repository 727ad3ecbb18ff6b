#ifndef DJ_CLI_BOT_INIT_H
#define DJ_CLI_BOT_INIT_H

#include "cli/command.h"

/* `dejalog bot init`. `repo` is a valid name, and a C string too. */
dejalog_status dj_call_bot_init(dj_invocation *call, dj_slice repo);

#endif
