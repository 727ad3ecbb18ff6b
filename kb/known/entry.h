/* A known error: one Markdown file, in the format of docs/known-errors.md. No I/O. */
#ifndef DJ_KNOWN_ENTRY_H
#define DJ_KNOWN_ENTRY_H

#include "kb/base/buf.h"
#include "kb/known/wording.h"
#include "kb/log/log.h"

#define DJ_MAX_ENTRY (64 * DJ_KIB)

typedef struct {
    enum {
        DJ_RULE_HOLDS,
        DJ_RULE_FAULT, /* holds, and is worth telling even with no log */
        DJ_RULE_RULES_OUT
    } kind;
    dj_slice condition;
    dj_slice reason; /* a sentence with {expressions} */
} dj_rule;

typedef struct {
    dj_slice title;          /* empty for the one cause of an entry with no headings */
    DJ_ARRAY(dj_rule) rules; /* the first whose condition is true decides */
    dj_slice fix;            /* Markdown */
    dj_slices commands;      /* the lines of its shell blocks */
    bool fix_confirmed;
} dj_cause;

typedef DJ_ARRAY(dj_wording) dj_wordings;

typedef struct {
    int64_t repo_id; /* 0 for one that is built in */
    dj_slice slug, title, summary, example;
    dj_role role;
    bool is_generic; /* only says that something else failed */
    bool needs_gpu;  /* only a program that is using a GPU prints it */
    dj_wordings patterns, unless;
    dj_slices sources;
    dj_slice settle; /* the command that tells the causes apart when facts cannot */
    DJ_ARRAY(dj_cause) causes;
} dj_entry;

/* Whether a file means to be an entry: its front matter has "patterns". It may yet be unsound. */
bool dj_entry_recognise(dj_slice text);

/* From a file's path: "docs/Disk Full.md" is "disk-full". */
dj_slice dj_entry_slug_of(dj_arena *arena, dj_slice path);

/* Reads the structure. `*out` borrows from `text`. DEJALOG_INVALID says what is wrong. */
dejalog_status dj_entry_parse(dj_entry *out, dj_arena *arena, dj_slice slug, dj_slice text);

/*
 * DEJALOG_INVALID unless its conditions are sound, it matches its own example, and none of its
 * patterns matches what most logs hold.
 */
dejalog_status dj_entry_validate(const dj_entry *entry, dj_arena *arena);

#endif
