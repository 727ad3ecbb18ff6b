/*
 * dejalog: given a log, find the issue that already explains it and the fix that worked.
 *
 * This header is the library's whole promised face: a program written against it keeps working in
 * every later release. Outputs come first and belong to the caller; a returned pointer is
 * borrowed. Requests and answers are the JSON documents of the HTTP API (docs/api.md).
 */
#ifndef DEJALOG_H
#define DEJALOG_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later releases may add values: treat an unknown one as a failure. */
typedef enum {
    DEJALOG_OK = 0,
    DEJALOG_INVALID = -1,   /* the input is malformed */
    DEJALOG_NOT_FOUND = -2, /* or is not the caller's to see */
    DEJALOG_TOO_LARGE = -3, /* past a stated limit */
    DEJALOG_CONFLICT = -4,  /* at odds with what is stored */
    DEJALOG_DENIED = -5,    /* no permission, a read-only database included */
    DEJALOG_BUSY = -6,      /* worth trying again later */
    DEJALOG_FULL = -7,      /* no room left on the disk */
    DEJALOG_IO = -8,        /* a file, the database or the network failed */
    DEJALOG_FORMAT = -9     /* the database is not dejalog's, or is from a later release */
} dejalog_status;

typedef enum {
    DEJALOG_OPEN_READ = 0, /* a missing file is an empty base */
    DEJALOG_OPEN_WRITE = 1 /* a missing file is made, with its folder */
} dejalog_open_mode;

/* A knowledge base. Any number of threads may use one handle at once. */
typedef struct dejalog dejalog;

/* The release, as "MAJOR.MINOR.PATCH". */
const char *dejalog_version(void);

/* Why this thread's last call failed, for people. Valid until its next call. */
const char *dejalog_status_message(void);

/* Opens the database at `path`. Release `*out` with dejalog_close(). */
dejalog_status dejalog_open(dejalog **out, const char *path, dejalog_open_mode mode);

/* Takes NULL. No other call on `base` may be running. */
void dejalog_close(dejalog *base);

/*
 * Adds or replaces threads, all or none. `request` is the body of POST /api/v1/issues and
 * `*answer` its NUL-terminated reply, to be released with dejalog_free().
 */
dejalog_status dejalog_put_threads(char **answer, dejalog *base, const char *request,
                                   size_t length);

/*
 * Matches a report, against private repositories too. `request` is the JSON body of
 * POST /api/v1/match and `*answer` its NUL-terminated reply, to be released with dejalog_free().
 */
dejalog_status dejalog_match(char **answer, dejalog *base, const char *request, size_t length);

/* Takes NULL. */
void dejalog_free(char *answer);

#ifdef __cplusplus
}
#endif

#endif
