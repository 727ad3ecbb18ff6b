/* libmicrohttpd: turns the door's connections into requests, and their replies into bytes. */
#ifndef DJ_SERVER_HTTP_DAEMON_H
#define DJ_SERVER_HTTP_DAEMON_H

#include "server/service.h"

/* Starts the HTTP threads and opens the door. Every other part of `server` must be ready. */
dejalog_status dj_daemon_start(dj_server *server);

/* Returns once every request in flight has had its answer, or its client has run out of time. */
void dj_daemon_stop(dj_server *server);

#endif
