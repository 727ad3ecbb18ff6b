/* What the files that know the shapes of secrets share. Private to this folder. */
#ifndef DJ_LOG_REDACTOR_H
#define DJ_LOG_REDACTOR_H

#include "kb/base/buf.h"
#include "kb/log/scan.h"

/* No shape looks further than this unless it takes what it has read, so the whole stays linear. */
enum {
    DJ_SECRET_REACH = 256
};

typedef struct {
    dj_slice text;
    dj_buf out;
    size_t copied;  /* what lies before this is in `out` */
    size_t read_to; /* the end of the last overlong word that was looked into */

} dj_redactor;

/* The fixed phrase that a secret begins with or stands beside. */
typedef struct {
    const char *phrase;
    size_t start, end;
    size_t shortest; /* of the secret, the phrase aside */
} dj_secret_cue;

/* Both do nothing to a range that begins in what is already copied. */
void dj_redactor_replace(dj_redactor *r, size_t start, size_t end, dj_slice with);
void dj_redactor_hide(dj_redactor *r, size_t start, size_t end);

/* One pass over `r->text` for every shape. */
void dj_redact_shapes(dj_redactor *r);
void dj_redact_private_key(dj_redactor *r, dj_secret_cue cue);
void dj_redact_home_folder(dj_redactor *r, dj_secret_cue cue);

/* A word also begins after `\n`, `%3D`, and a colour code whose escape byte was lost. */
bool dj_begins_word(dj_slice text, size_t at);

static inline bool dj_in_token(char c)
{
    return dj_is_word(c) || c == '-';
}

static inline bool dj_in_base64(char c)
{
    return dj_is_alnum(c) || c == '+' || c == '/' || c == '=';
}

#endif
