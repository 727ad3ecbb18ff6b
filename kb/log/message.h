/* Finds the message in a row, and makes it whole. Private to this folder. */
#ifndef DJ_LOG_MESSAGE_H
#define DJ_LOG_MESSAGE_H

#include "kb/log/row.h"

/* How surely a family's lines explain a failure. Errors of one role are ordered by it. */
enum {
    DJ_WEIGHT_HINT = 10,
    DJ_WEIGHT_LIKELY = 30,
    DJ_WEIGHT_SYSTEM = 40,
    DJ_WEIGHT_PLAIN = 50,
    DJ_WEIGHT_TEST = 55,
    DJ_WEIGHT_SURE = 60,
    DJ_WEIGHT_CRASH = 75,
    DJ_WEIGHT_COMPILER_CRASH = 80
};

typedef struct {
    dj_slice text;
    dj_slice wrapper; /* what stood around it, where that says something too */
    dj_role role;
    int weight;
    size_t rows;       /* that it takes up */
    size_t first_row;  /* 1 if the first of them only introduces it */
    bool quoted;       /* it ends where a quotation in its row does */
    bool may_be_prose; /* only its words suggest an error, and a person may have written them */
} dj_message;

typedef enum {
    DJ_AFTER_ANYTHING,
    DJ_AFTER_TRACEBACK, /* where Python puts its exception */
    DJ_AFTER_ERROR      /* where a logger repeats its level on the rest of one error's text */
} dj_row_context;

bool dj_message_find(dj_message *out, const dj_row *row, dj_row_context context);

/* Whether it names something, in quotes or as an identifier, as a sentence of plain words does not.
 */
bool dj_is_technical(dj_slice text);

/* Joins the rows that the message goes on over, and takes the wrappers off it. */
void dj_message_complete(dj_message *message, dj_arena *arena, dj_rows rows);

/* What a message is known by: masked, and without "error:" or an exception's package. */
dj_slice dj_message_signature(dj_arena *arena, dj_slice text);

#endif
