#include "server/http/door.h"

#include "kb/base/date.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    TICK_MS = 200,
    LINGER_MS = 10000,
    MOST_LINGERING = 64,
    DROPPED_AT_ONCE = 1 << 24,
    LAST_PORT = 65535
};

typedef struct {
    int fd;
    int64_t until;
} lingerer;

struct dj_door {
    int listener, bell;
    const char *url;
    bool is_loopback;
    dj_door_host host;
    pthread_t thread;
    _Atomic bool running;
    _Atomic int64_t cutoff; /* 0 while it is open */
    pthread_mutex_t lock;   /* for all that follows */
    dj_visit *visits;
    size_t visit_count;
    lingerer lingering[MOST_LINGERING];
    size_t lingering_count;
};

static void free_door(void *object)
{
    dj_door *door = object;
    for (size_t i = 0; i < door->lingering_count; i++)
        close(door->lingering[i].fd);
    if (door->listener >= 0)
        close(door->listener);
    if (door->bell >= 0)
        close(door->bell);
}

static void free_addresses(void *list)
{
    freeaddrinfo(list);
}

/* A bare port means loopback, and ":PORT" every IPv4 address. */
static dejalog_status resolve(struct addrinfo **out, dj_arena *arena, dj_slice listen)
{
    int64_t port = 0;
    dj_authority place = dj_slice_to_number(&port, listen)
                             ? (dj_authority){DJ_S("127.0.0.1"), listen}
                             : dj_authority_split(listen);
    if (!dj_slice_to_number(&port, place.port) || port > LAST_PORT)
        return dj_fail(DEJALOG_INVALID,
                       "cannot listen on \"%.*s\": give HOST:PORT, with a port from 0 to %d",
                       DJ_FMT(listen), LAST_PORT);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    const char *host = place.host.len ? dj_arena_copy(arena, place.host).ptr : "0.0.0.0";
    struct addrinfo *list = NULL;
    int error = getaddrinfo(host, dj_arena_copy(arena, place.port).ptr, &hints, &list);
    if (error)
        return dj_fail(DEJALOG_INVALID, "cannot listen on %.*s: %s", DJ_FMT(listen),
                       gai_strerror(error));
    dj_arena_on_clear(arena, free_addresses, list);
    /* Of a name's addresses, IPv4 is the one that every client can reach. */
    *out = list;
    for (struct addrinfo *entry = list; entry; entry = entry->ai_next)
        if (entry->ai_family == AF_INET && (*out)->ai_family != AF_INET)
            *out = entry;
    return DEJALOG_OK;
}

dejalog_status dj_door_new(dj_door **out, dj_arena *arena, const char *where)
{
    const int on = 1;
    struct addrinfo *place = NULL;
    DJ_TRY(resolve(&place, arena, dj_slice_of(where)));
    dj_door *door = DJ_NEW(arena, dj_door, 1);
    pthread_mutex_init(&door->lock, NULL);
    door->bell = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    door->listener = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    dj_arena_on_clear(arena, free_door, door);
    if (door->bell < 0 || door->listener < 0 ||
        setsockopt(door->listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        setsockopt(door->listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
        bind(door->listener, place->ai_addr, place->ai_addrlen) != 0 ||
        listen(door->listener, SOMAXCONN) != 0 ||
        getsockname(door->listener, place->ai_addr, &place->ai_addrlen) != 0)
        return dj_fail_errno("cannot listen on %s", where);

    char port[NI_MAXSERV] = "";
    getnameinfo(place->ai_addr, place->ai_addrlen, NULL, 0, port, sizeof port, NI_NUMERICSERV);
    dj_address address = dj_address_of(place->ai_addr);
    bool is_v6 = !IN6_IS_ADDR_V4MAPPED(&address);
    door->url = dj_arena_format(arena, "http://%s%s%s:%s/", is_v6 ? "[" : "",
                                dj_address_format(arena, address).ptr, is_v6 ? "]" : "", port)
                    .ptr;
    door->is_loopback = dj_address_is_loopback(address);
    *out = door;
    return DEJALOG_OK;
}

const char *dj_door_url(const dj_door *door)
{
    return door->url;
}

bool dj_door_is_loopback(const dj_door *door)
{
    return door->is_loopback;
}

dj_visit *dj_door_enter(dj_door *door, int fd, int64_t deadline)
{
    dj_visit *visit = dj_malloc(sizeof *visit);
    visit->fd = fd;
    visit->deadline = deadline;
    pthread_mutex_lock(&door->lock);
    visit->next = door->visits;
    visit->link = &door->visits;
    if (visit->next)
        visit->next->link = &visit->next;
    door->visits = visit;
    door->visit_count++;
    pthread_mutex_unlock(&door->lock);
    return visit;
}

/* With the lock held. */
static void strike_off(dj_door *door, dj_visit *visit)
{
    *visit->link = visit->next;
    if (visit->next)
        visit->next->link = visit->link;
    visit->link = NULL;
    door->visit_count--;
}

void dj_door_leave(dj_door *door, dj_visit *visit)
{
    pthread_mutex_lock(&door->lock);
    if (visit->link)
        strike_off(door, visit);
    pthread_mutex_unlock(&door->lock);
    free(visit);
}

size_t dj_door_visits(dj_door *door)
{
    pthread_mutex_lock(&door->lock);
    size_t count = door->visit_count;
    pthread_mutex_unlock(&door->lock);
    return count;
}

/* With the lock held. The thread that serves it then sees the connection end, and closes it. */
static void show_out(dj_door *door, dj_visit *visit)
{
    shutdown(visit->fd, SHUT_RDWR);
    strike_off(door, visit);
}

static void show_out_overdue(dj_door *door, int64_t now)
{
    int64_t cutoff = door->cutoff;
    pthread_mutex_lock(&door->lock);
    for (dj_visit *visit = door->visits; visit; visit = visit->next) {
        int64_t deadline = visit->deadline;
        if (deadline && (deadline <= now || (cutoff && cutoff <= now)))
            show_out(door, visit);
    }
    pthread_mutex_unlock(&door->lock);
}

/* False if it is full of connections that all wait for the server. */
static bool make_room(dj_door *door)
{
    pthread_mutex_lock(&door->lock);
    bool is_full = door->visit_count >= door->host.most_visits;
    dj_visit *nearest = NULL;
    int64_t soonest = INT64_MAX;
    for (dj_visit *visit = door->visits; is_full && visit; visit = visit->next) {
        int64_t deadline = visit->deadline;
        if (deadline && deadline <= soonest) {
            nearest = visit;
            soonest = deadline;
        }
    }
    if (nearest)
        show_out(door, nearest);
    pthread_mutex_unlock(&door->lock);
    return !is_full || nearest;
}

/* False if it could take nobody in, and should not try again before the next tick. */
static bool accept_one(dj_door *door)
{
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    if (!make_room(door))
        return false;
    int fd = accept4(door->listener, (struct sockaddr *)&peer, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0)
        return errno == EAGAIN || errno == EINTR || errno == ECONNABORTED;
    door->host.admit(door->host.payload, fd, (struct sockaddr *)&peer, size);
    return true;
}

void dj_door_linger(dj_door *door, const dj_visit *visit)
{
    pthread_mutex_lock(&door->lock);
    int fd = door->lingering_count < MOST_LINGERING ? fcntl(visit->fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (fd >= 0)
        door->lingering[door->lingering_count++] = (lingerer){fd, dj_monotonic_ms() + LINGER_MS};
    pthread_mutex_unlock(&door->lock);
    eventfd_write(door->bell, 1);
}

/* Drops what has come, and lists in `watch` those that may send more. Returns how many. */
static size_t drain_lingering(struct pollfd *watch, dj_door *door, int64_t now)
{
    size_t kept = 0;
    pthread_mutex_lock(&door->lock);
    for (size_t i = 0; i < door->lingering_count; i++) {
        lingerer one = door->lingering[i];
        /* With MSG_TRUNC, TCP discards the bytes and never touches the buffer. */
        ssize_t dropped = recv(one.fd, NULL, DROPPED_AT_ONCE, MSG_TRUNC | MSG_DONTWAIT);
        if (now < one.until && (dropped > 0 || (dropped < 0 && errno == EAGAIN))) {
            watch[kept] = (struct pollfd){.fd = one.fd, .events = POLLIN};
            door->lingering[kept++] = one;
        } else {
            close(one.fd);
        }
    }
    door->lingering_count = kept;
    pthread_mutex_unlock(&door->lock);
    return kept;
}

static void *keep_door(void *object)
{
    enum {
        BELL,
        LISTENER,
        LINGERING
    };
    dj_door *door = object;
    struct pollfd watch[LINGERING + MOST_LINGERING];
    int64_t next_tick = 0;
    bool accepting = true;
    while (door->running) {
        int64_t now = dj_monotonic_ms();
        if (now >= next_tick) {
            show_out_overdue(door, now);
            door->host.tick(door->host.payload, now);
            next_tick = now + TICK_MS;
            accepting = true;
        }
        if (door->cutoff && door->listener >= 0) {
            close(door->listener);
            door->listener = -1;
        }
        watch[BELL] = (struct pollfd){.fd = door->bell, .events = POLLIN};
        watch[LISTENER] = (struct pollfd){.fd = accepting ? door->listener : -1, .events = POLLIN};
        size_t count = LINGERING + drain_lingering(watch + LINGERING, door, now);
        eventfd_t rings = 0;
        poll(watch, count, (int)(next_tick - now));
        if (watch[BELL].revents)
            eventfd_read(door->bell, &rings);
        if (watch[LISTENER].revents)
            accepting = accept_one(door);
    }
    return NULL;
}

dejalog_status dj_door_open(dj_door *door, const dj_door_host *host)
{
    door->host = *host;
    door->running = true;
    errno = pthread_create(&door->thread, NULL, keep_door, door);
    if (!errno)
        return DEJALOG_OK;
    door->running = false;
    return dj_fail_errno("cannot start a thread");
}

void dj_door_close(dj_door *door, int64_t cutoff)
{
    door->cutoff = cutoff;
    eventfd_write(door->bell, 1);
}

void dj_door_stop(dj_door *door)
{
    if (!door->running)
        return;
    door->running = false;
    eventfd_write(door->bell, 1);
    pthread_join(door->thread, NULL);
}
