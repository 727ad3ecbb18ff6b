#include "server/http/door.h"

#include "kb/base/date.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    TICK_MS = 200,
    LINGER_MS = 10000,
    MOST_LINGERING = 64,
    DROPPED_AT_ONCE = 1 << 24
};

typedef struct {
    int fd;
    int64_t until;
} lingerer;

struct dj_door {
    dj_listener *listener;
    int bell; /* wakes its thread */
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
    close(door->bell);
}

dejalog_status dj_door_new(dj_door **out, dj_arena *arena, dj_listener *listener)
{
    dj_door *door = DJ_NEW(arena, dj_door, 1);
    pthread_mutex_init(&door->lock, NULL);
    door->listener = listener;
    door->bell = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (door->bell < 0)
        return dj_fail_errno("cannot start the server");
    dj_arena_on_clear(arena, free_door, door);
    *out = door;
    return DEJALOG_OK;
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

static bool is_full(const dj_door *door)
{
    return door->visit_count >= door->host.most_visits;
}

/* With the lock held. NULL if every connection is waiting for the server. */
static dj_visit *least_missed(const dj_door *door)
{
    dj_visit *chosen = NULL;
    int64_t lowest = INT64_MAX;
    for (dj_visit *visit = door->visits; visit; visit = visit->next) {
        int64_t deadline = visit->deadline;
        int64_t rank = visit->is_idle ? INT64_MIN + deadline : deadline;
        if (deadline && rank <= lowest) {
            chosen = visit;
            lowest = rank;
        }
    }
    return chosen;
}

dj_visit *dj_door_enter(dj_door *door, int fd, int64_t deadline)
{
    dj_visit *visit = dj_malloc(sizeof *visit);
    visit->fd = fd;
    visit->deadline = deadline;
    pthread_mutex_lock(&door->lock);
    dj_visit *spare = is_full(door) ? least_missed(door) : NULL;
    if (spare)
        show_out(door, spare);
    visit->next = door->visits;
    visit->link = &door->visits;
    if (visit->next)
        visit->next->link = &visit->next;
    door->visits = visit;
    door->visit_count++;
    pthread_mutex_unlock(&door->lock);
    return visit;
}

/* False if it could take nobody in, and should not try again before the next tick. */
static bool accept_one(dj_door *door)
{
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    pthread_mutex_lock(&door->lock);
    bool has_room = !is_full(door) || least_missed(door);
    pthread_mutex_unlock(&door->lock);
    if (!has_room)
        return false;
    int fd =
        accept4(door->listener->fd, (struct sockaddr *)&peer, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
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
        if (door->cutoff)
            dj_listener_close(door->listener);
        watch[BELL] = (struct pollfd){.fd = door->bell, .events = POLLIN};
        watch[LISTENER] =
            (struct pollfd){.fd = accepting ? door->listener->fd : -1, .events = POLLIN};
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
