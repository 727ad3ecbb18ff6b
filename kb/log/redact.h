/* Removes secrets, by the shape of their value, before anything is stored or echoed. */
#ifndef DJ_LOG_REDACT_H
#define DJ_LOG_REDACT_H

#include "kb/base/arena.h"

/* Raise it with every new shape: the store then runs the redactor over its older rows. */
enum {
    DJ_REDACTOR_VERSION = 1
};

/*
 * Any bytes, as valid UTF-8 with no secrets, no user names in home paths and no terminal escape
 * sequences (they could split a secret), and with as many LFs. Redacting twice changes nothing.
 * Text that needs no change is returned as it is.
 */
dj_slice dj_redact(dj_arena *arena, dj_slice text);

#endif
