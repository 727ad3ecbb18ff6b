/* The main job: from a report to the answer that docs/api.md describes. */
#ifndef DJ_MATCH_MATCH_H
#define DJ_MATCH_MATCH_H

#include "kb/base/json.h"
#include "kb/store/threads.h"

#define DJ_MAX_LOG (32 * DJ_MIB)
enum {
    DJ_DEFAULT_MATCHES = 10,
    DJ_MAX_MATCHES = 100
};

/* Who is asking. Zeroed, it is anyone: public repositories only. */
typedef struct {
    bool all_private;      /* a token's holder, or whoever can open the file */
    dj_slice private_repo; /* else the one private repository that the answer is for */
} dj_viewer;

/* Zeroed but for `log` or `title`, it asks for the defaults. */
typedef struct {
    dj_slice log, title; /* any bytes */
    size_t limit;
    dj_slices repos; /* empty: all that the viewer may see */
    enum {
        DJ_KNOWN_UNLESS_REPOS,
        DJ_KNOWN_YES,
        DJ_KNOWN_NO
    } known;
    int64_t at;         /* when it was reported; 0: now */
    const cJSON *facts; /* a probe's output, or NULL */
    dj_slice exclude;   /* "owner/name#55": the report's own thread */
    bool explain;       /* add the frames, and each signal's part in the scores */
    dj_viewer viewer;
} dj_match_request;

/* From the API's request, but for the viewer. `*out` borrows from `json`. */
dejalog_status dj_match_request_from_json(dj_match_request *out, dj_arena *arena,
                                          const cJSON *json);

/* The answer lives in `arena`. DEJALOG_INVALID if the log and the title are both blank. */
dejalog_status dj_match(cJSON **answer, dj_arena *arena, dj_store *store,
                        const dj_match_request *request);

/* Whether it is strong or likely, and not noise; and whether an answer has such a match. */
bool dj_match_is_useful(const cJSON *match);
bool dj_answer_is_useful(const cJSON *answer);

/* The answer for people. Nothing in it can steer a terminal but the colours asked for. */
dj_slice dj_answer_text(dj_arena *arena, const cJSON *answer, bool colour);

/*
 * A stored thread in GitHub's shape, marks applied, with its "errors", "facts", "fix", "fixes",
 * "duplicate_of" and "duplicates". DEJALOG_NOT_FOUND alike if it is missing or not the viewer's.
 */
dejalog_status dj_describe_thread(cJSON **out, dj_arena *arena, dj_db *db, dj_slice repo,
                                  int64_t number, const dj_viewer *viewer);

#endif
