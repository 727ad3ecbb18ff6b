/* What is decided from a request's headers alone, before a byte of its body is kept. */
#ifndef DJ_SERVER_GUARD_H
#define DJ_SERVER_GUARD_H

#include "server/request.h"

/* Finds who is asking and for which route; fails if they may not, or not now. */
dejalog_status dj_guard_admit(dj_request *request);

/* Fails, with the reason, on a server that cannot write. */
dejalog_status dj_guard_writable(const dj_request *request);

#endif
