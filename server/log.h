/* The server's log, on standard error. Nothing that a client pasted may be passed to it. */
#ifndef DJ_SERVER_LOG_H
#define DJ_SERVER_LOG_H

#include "kb/base/status.h"

/* Writes one dated line; or drops it, rather than wait for a reader that has stopped reading. */
void dj_server_log(const char *format, ...) DJ_PRINTF(1, 2);

#endif
