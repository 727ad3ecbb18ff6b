/*
 * Accepts connections and shows slow ones out. libmicrohttpd's own timeout starts again with every
 * byte, so it never stops a client that trickles, and its threads would each accept for
 * themselves, so a burst of keep-alive clients would land on one of them.
 */
#ifndef DJ_SERVER_HTTP_DOOR_H
#define DJ_SERVER_HTTP_DOOR_H

#include "server/http/listener.h"

#include <sys/socket.h>

typedef struct dj_door dj_door;

/* One open connection. */
typedef struct dj_visit {
    struct dj_visit *next, **link;
    int fd;
    /* By dj_monotonic_ms(), when it is cut off; 0 while it is the one kept waiting. */
    _Atomic int64_t deadline;
    _Atomic bool is_idle; /* between two requests */
} dj_visit;

/* Both are called on the door's thread. */
typedef struct {
    /* Takes over `fd`. */
    void (*admit)(void *payload, int fd, const struct sockaddr *peer, socklen_t size);
    /* A few times a second. */
    void (*tick)(void *payload, int64_t now_ms);
    void *payload;
    /* With this many open, a newcomer takes the place of an idle one, else of the most behind. */
    size_t most_visits;
} dj_door_host;

/* Lives as long as `arena`. */
dejalog_status dj_door_new(dj_door **out, dj_arena *arena, dj_listener *listener);

dejalog_status dj_door_open(dj_door *door, const dj_door_host *host);
/* Stops listening, and brings every deadline forward to `cutoff` at the latest. */
void dj_door_close(dj_door *door, int64_t cutoff);
/* Ends the door's thread, if it has one. Visits may still leave. */
void dj_door_stop(dj_door *door);

dj_visit *dj_door_enter(dj_door *door, int fd, int64_t deadline);
/* Frees it. Call before its descriptor is closed. */
void dj_door_leave(dj_door *door, dj_visit *visit);
size_t dj_door_visits(dj_door *door);

/*
 * For a connection that was answered while its body was still coming: reads and drops the rest for
 * a while, since closing now would reset it and lose the answer.
 */
void dj_door_linger(dj_door *door, const dj_visit *visit);

#endif
