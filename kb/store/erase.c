#include "kb/store/erase.h"

#include "kb/store/bot_replies.h"
#include "kb/store/feedback.h"
#include "kb/store/sightings.h"

bool dj_erase_thread(dj_db *db, dj_thread_key key, dj_slice by)
{
    if (!dj_threads_has(db, key))
        return false;
    dj_sightings_forget_thread(db, key);
    dj_replies_purge(db, key);
    dj_feedback_clear(db, (dj_feedback_target){.thread = key});
    return dj_threads_erase(db, key, by);
}
