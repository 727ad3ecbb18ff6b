/* Runs a command as if we were not there, and keeps what it printed. */
#ifndef DJ_CLI_RELAY_H
#define DJ_CLI_RELAY_H

#include "kb/base/arena.h"

typedef struct {
    int status;       /* as from waitpid() */
    bool interrupted; /* it was asked to stop, by a key or a signal */
    dj_slice output;  /* both streams; of a long run, the start and the end */
} dj_relayed;

/*
 * A stream that is a terminal stays one for the command, and signals sent to us go on to it.
 * DEJALOG_NOT_FOUND or DEJALOG_DENIED if it cannot be started.
 */
dejalog_status dj_relay(dj_relayed *out, dj_arena *arena, char *const *arguments);

/* Gives the command's exit code, or dies of the signal that it died of. */
int dj_relay_end(const dj_relayed *relayed);

#endif
