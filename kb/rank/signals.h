/* What is measured between a report and a thread. docs/matching.md says what each signal means. */
#ifndef DJ_RANK_SIGNALS_H
#define DJ_RANK_SIGNALS_H

#include "kb/rank/report.h"

#define DJ_OVERLAP_SIGNALS(X) \
    X(words) X(words_opening) X(error_words) X(error_words_error) X(output_words) X(prose_words) \
    X(title_title) X(title_opening) X(title_thread) X(pairs) X(error_pairs) X(title_pairs) X(output_pairs) \
    X(prose_pairs) X(lines) X(details) X(error_details) X(frames) X(calls) X(in_title) X(pairs_in_title) \
    X(m_words) X(m_words_opening) X(m_error_words) X(m_error_words_error) X(m_output_words) X(m_prose_words) \
    X(m_title_title) X(m_title_opening) X(m_title_thread) X(m_pairs) X(m_error_pairs) X(m_title_pairs) X(m_output_pairs) \
    X(m_prose_pairs) X(m_lines) X(m_details) X(m_error_details) X(m_frames) X(m_calls) X(m_in_title) X(m_pairs_in_title) \
    X(bm25) X(cosine) X(cosine_all) X(their_title) X(their_title_pairs) X(their_errors) X(their_pairs) X(rarest_word) X(rarest_pair) X(rarest_line) X(rare_words) X(title_tf)
#define DJ_ERROR_SIGNALS(X) \
    X(first_error) X(best_error) X(error_mass) X(same_error) X(both_first) X(errors_covered) X(their_first) X(error_in_text) X(error_close)
#define DJ_STACK_SIGNALS(X) X(stack) X(stack_top) X(stack_mass) X(stack_files) X(stack_contained) X(stack_flat)
#define DJ_THREAD_SIGNALS(X) \
    X(length) X(both_errors) X(both_stacks) X(no_errors) X(duplicates) X(siblings) X(comments) X(age) X(fresh) X(idle) X(open) X(closed_for) X(has_fix) X(orphan)

#define DJ_SIGNALS(X) DJ_OVERLAP_SIGNALS(X) DJ_ERROR_SIGNALS(X) DJ_STACK_SIGNALS(X) DJ_THREAD_SIGNALS(X)

/* A member a signal, and the same as a list. */
#define DJ_SIGNAL_MEMBER(name) float name;
#define DJ_SIGNAL_INDEX(name) DJ_SIGNAL_##name,
enum { DJ_SIGNALS(DJ_SIGNAL_INDEX) DJ_SIGNAL_COUNT, DJ_LIKENESS_SIGNALS = DJ_SIGNAL_length };

typedef union {
    struct {
        DJ_SIGNALS(DJ_SIGNAL_MEMBER)
    };
    float all[DJ_SIGNAL_COUNT];
} dj_signals;

/* One of the report's errors beside the thread's that is most like it. */
typedef struct {
    size_t yours, theirs; /* indexes into the two records' errors */
    float likeness;       /* from 0 to 1, by the rarity of their words */
    float mass;           /* how much the words that they share say */
    float unshared;       /* the rarest word that only one of them has */
    bool same;            /* the signatures are equal */
} dj_error_pair;

/* A report beside one thread. */
typedef struct {
    dj_signals signals;
    dj_error_pair pairs[DJ_REPORT_ERRORS]; /* one a reported error; likeness 0 if none is like it */
    size_t best_pair;
} dj_likeness;

/* Each sets its own signals of `out`, which starts zeroed. */
typedef struct dj_overlap_totals dj_overlap_totals;
const dj_overlap_totals *dj_overlap_totals_of(dj_arena *arena, const dj_report *report);
void dj_measure_overlap(dj_likeness *out, const dj_report *report, const dj_overlap_totals *totals,
                        const dj_record *thread);
void dj_measure_errors(dj_likeness *out, const dj_report *report, const dj_record *thread);
void dj_measure_stacks(dj_likeness *out, const dj_report *report, const dj_record *thread);

#endif
