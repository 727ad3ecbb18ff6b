/* Finds the message in a row, and makes it whole. Private to this folder. */
#ifndef DJ_LOG_MESSAGE_H
#define DJ_LOG_MESSAGE_H

#include "kb/log/row.h"

/* How surely a family's lines explain a failure. Errors of one role are ordered by it. */
enum {
    DJ_WEIGHT_HINT = 10,
    DJ_WEIGHT_LIKELY = 30,
    DJ_WEIGHT_PLAIN = 50,
    DJ_WEIGHT_SURE = 60,
    DJ_WEIGHT_CRASH = 75
};

typedef struct {
    dj_slice text;
    dj_slice wrapper; /* what stood around it, where that says something too */
    dj_role role;
    int weight;
    size_t rows;       /* that it takes up */
    bool quoted;       /* it ends where a quotation in its row does */
    bool may_be_prose; /* only its words suggest an error, and a person may have written them */
} dj_message;

/* `ends_stack` says that the row stands where a Python exception would. */
bool dj_message_find(dj_message *out, const dj_row *row, bool ends_stack);

/* Joins the rows that the message goes on over, and takes the wrappers off it. */
void dj_message_complete(dj_message *message, dj_arena *arena, dj_rows rows);

/* What a message is known by: masked, and without "error:" or an exception's package. */
dj_slice dj_message_signature(dj_arena *arena, dj_slice text);

#endif
