/* Storing what only a trusted source may bring, each file in a transaction of its own. */
#ifndef DJ_INGEST_TRUSTED_H
#define DJ_INGEST_TRUSTED_H

#include "ingest/writer.h"

dejalog_status dj_trusted_store(dj_writer *writer, dj_unit *unit, dj_word_kind kind, dj_slice text);

#endif
