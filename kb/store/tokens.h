/* The API's tokens. A secret is shown once; only its hash is kept. */
#ifndef DJ_STORE_TOKENS_H
#define DJ_STORE_TOKENS_H

#include "kb/store/store.h"

/* Each may do all that the one before may. */
typedef enum {
    DJ_TOKEN_NONE,
    DJ_TOKEN_READER,
    DJ_TOKEN_MAINTAINER
} dj_token_role;

typedef struct {
    int64_t id;
    dj_slice name;
    dj_token_role role;
    int64_t created_at;
    int64_t revoked_at; /* 0 while it works */
} dj_token;

typedef DJ_ARRAY(dj_token) dj_tokens;

/* "anyone", "reader" or "maintainer". */
const char *dj_token_role_name(dj_token_role role);
/* DJ_TOKEN_NONE for anything but the last two. */
dj_token_role dj_token_role_parse(dj_slice name);

/* DEJALOG_INVALID for a bad name; DEJALOG_CONFLICT if a working token has it. */
dejalog_status dj_tokens_create(dj_slice *secret, dj_arena *arena, dj_db *db, dj_slice name,
                                dj_token_role role);
/* DEJALOG_NOT_FOUND unless a working token has that name. */
dejalog_status dj_tokens_revoke(dj_db *db, dj_slice name);

/* False unless it is the secret of a working token. */
bool dj_tokens_find(dj_token *out, dj_arena *arena, dj_db *db, dj_slice secret);
/* Revoked ones too, oldest first. */
dj_tokens dj_tokens_list(dj_arena *arena, dj_db *db);

#endif
