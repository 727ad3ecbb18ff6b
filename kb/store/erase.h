/* Deleting a thread for good, from every table that holds anything of it. */
#ifndef DJ_STORE_ERASE_H
#define DJ_STORE_ERASE_H

#include "kb/store/threads.h"

/* As dj_threads_erase(), and also its feedback and the pasted errors that repeat its text. */
bool dj_erase_thread(dj_db *db, dj_thread_key key, dj_slice by);

#endif
