/* Where a report shows known errors, and what its facts make of them: for known.c and check.c. */
#ifndef DJ_MATCH_MENTION_H
#define DJ_MATCH_MENTION_H

#include "kb/known/catalog.h"
#include "kb/known/finding.h"
#include "kb/match/answer.h"

typedef struct {
    const dj_entry *entry;
    dj_slice repo;      /* of a team's entry */
    uint64_t error_key; /* of the log's error that shows it; 0 if none does */
    uint32_t line;      /* 0 for the title */
    dj_slice quote;     /* that error or line */
    dj_slice pattern;
    dj_scene scene;
    size_t found_as; /* the first, the second ... */
} dj_mention;

typedef struct dj_mentions {
    dj_mention *items;
    size_t count, capacity;
} dj_mentions;

/* The entries found in `text`: the built-in ones, and those of the answer's repositories. */
dj_hits dj_answer_search_known(const dj_answer *answer, dj_slice text);

/* One for each entry that the report shows, those in its most telling errors first. */
dj_mentions dj_answer_mentions(const dj_answer *answer);

/* NULL if the report does not show that entry. */
const dj_mention *dj_mentions_find(const dj_mentions *mentions, const dj_entry *entry);

/* The log from `part` on, and around it, for conditions to read. */
dj_scene dj_scene_at(dj_arena *arena, const cJSON *facts, dj_slice text, dj_slice part);

/* "known:SLUG", or "known:owner/name/SLUG". */
dj_slice dj_known_id(dj_arena *arena, const dj_entry *entry, dj_slice repo);
/* Adds "id", "title", "summary" and, for a team's, "repo". */
void dj_known_add_names(cJSON *json, dj_arena *arena, const dj_entry *entry, dj_slice repo);

/* Sets the verdict and adds "environment"; what is ruled out becomes weak. */
cJSON *dj_found_set_environment(dj_found *found, const dj_answer *answer, const dj_entry *entry,
                                const dj_findings *findings);

/* The member of an answer's facts that is true once the probe's have been set aside. */
#define DJ_PROBED_ELSEWHERE "probed_elsewhere"

/* Drops the probe's facts, with a note: they are another machine's than the log's. */
void dj_answer_set_probe_aside(dj_answer *answer);

#endif
