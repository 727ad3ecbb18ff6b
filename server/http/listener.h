/* The listening socket. */
#ifndef DJ_SERVER_HTTP_LISTENER_H
#define DJ_SERVER_HTTP_LISTENER_H

#include "kb/base/arena.h"

typedef struct {
    int fd;          /* non-blocking; -1 once closed */
    const char *url; /* "http://HOST:PORT/", with the port that it got */
    bool is_loopback;
} dj_listener;

/* Listens on "HOST:PORT" until it is closed or `arena` is cleared. */
dejalog_status dj_listener_open(dj_listener **out, dj_arena *arena, const char *where);
/* May be called twice. */
void dj_listener_close(dj_listener *listener);

#endif
