#include "kb/fix/reading.h"

enum {
    SENTENCES_BEFORE = 2,
    SENTENCES_AFTER = 3,
    LONGEST_LEAD = 360, /* bytes of prose before the remedy itself */
    SHORT_SENTENCE = 60,
    SHORTEST_LEAD = 25,
    LEAD_PIECES = 4
};

static const dj_cues ASIDE = DJ_CUE_ASK | DJ_CUE_THANKS | DJ_CUE_CLOSING | DJ_CUE_QUESTION |
                             DJ_CUE_PROMISE | DJ_CUE_OTHER_ERROR;

static size_t length_of(const dj_pieces *pieces, dj_span span)
{
    size_t length = 0;
    for (size_t i = span.first; i < span.end; i++)
        length += pieces->items[i].text.len;
    return length;
}

/* Whether the text cannot stand without what follows it. */
static bool leads_in(const dj_piece *piece)
{
    dj_slice text = piece->text;
    while (dj_slice_ends(text, DJ_S("*")))
        text.len--;
    return piece->kind == DJ_PIECE_CLAUSE &&
           (piece->heading || dj_slice_ends(text, DJ_S(":")) || dj_slice_ends(text, DJ_S(",")));
}

bool dj_passage_stands_alone(const dj_reading *reading, dj_span span)
{
    dj_cues cues = dj_pieces_cues(&reading->pieces, span);
    if (cues & (DJ_CUE_CONCRETE | DJ_CUE_RELEASED | DJ_CUE_PATCH))
        return true;
    dj_names names = {0};
    dj_names_add(&names, reading, span);
    return dj_names_weight(&names);
}

/* Code comes with the words that lead to it, and "with" or "to" with the code before that. */
static size_t extend_over_code(const dj_pieces *pieces, size_t first, size_t floor)
{
    for (size_t start = first; first > floor && start - first < LEAD_PIECES;) {
        const dj_piece *piece = &pieces->items[first], *previous = piece - 1;
        bool joins = (piece->cues & DJ_CUE_SEQUEL) && piece->text.len < SHORTEST_LEAD;
        if (piece->kind == DJ_PIECE_CODE ? previous->kind != DJ_PIECE_CLAUSE
                                         : !joins || previous->kind != DJ_PIECE_CODE)
            break;
        first = DJ_MAX(floor, dj_pieces_sentence(pieces, first - 1).first);
    }
    return first;
}

static size_t extend_back(const dj_reading *reading, dj_span core, size_t floor)
{
    const dj_pieces *pieces = &reading->pieces;
    size_t first = extend_over_code(pieces, core.first, floor), length = 0;
    if (first < core.first || first == floor || (pieces->items[first].cues & DJ_CUE_ALTERNATIVE) ||
        pieces->items[first].marker.len)
        return first;
    bool alone = dj_passage_stands_alone(reading, core);
    for (size_t taken = 0; taken < SENTENCES_BEFORE && first > floor; taken++) {
        dj_span before = dj_pieces_sentence(pieces, first - 1);
        dj_cues cues = dj_pieces_cues(pieces, before);
        size_t own_length = length_of(pieces, before);
        length += own_length;
        bool bears_on_it = cues & (DJ_CUE_CAUSE | DJ_CUE_REASON | DJ_CUE_CONCRETE);
        if (pieces->items[first].opens > (alone ? DJ_OPENS_SENTENCE : DJ_OPENS_LINE) ||
            pieces->items[before.first].kind != DJ_PIECE_CLAUSE || before.first < floor ||
            (cues & (ASIDE | DJ_CUE_FAILED)) || length > LONGEST_LEAD ||
            own_length < SHORTEST_LEAD || (alone && !bears_on_it))
            break;
        first = before.first;
    }
    return first;
}

/* Whether the sentence that opens a new line still belongs to what came before it. */
static bool continues(const dj_pieces *pieces, dj_span sentence, size_t end, bool in_list)
{
    const dj_piece *piece = &pieces->items[sentence.first], *previous = piece - 1;
    bool code_next = sentence.end < end && pieces->items[sentence.end].kind == DJ_PIECE_CODE;
    size_t length = length_of(pieces, sentence);
    if (leads_in(previous) && !piece->heading)
        return true;
    if (piece->marker.len)
        return in_list;
    if (piece->heading || (piece->cues & ASIDE & ~DJ_CUE_ASK))
        return false;
    bool bare = (piece->cues & (DJ_CUE_LINK | DJ_CUE_CONCRETE)) &&
                (piece->text.ptr[0] == '`' || dj_slice_starts(piece->text, DJ_S("http")));
    return bare || ((piece->cues & DJ_CUE_SEQUEL) && (code_next || piece->cues & DJ_CUE_ACTION)) ||
           (code_next && length < SHORT_SENTENCE &&
            !(piece->cues & (DJ_CUE_ASK | DJ_CUES_FAILURE)));
}

static size_t extend_forward(const dj_pieces *pieces, dj_span core, size_t end)
{
    const dj_piece *opener = &pieces->items[core.first];
    /* Numbered items are steps of one remedy; bullets are, only under a line that leads in. */
    bool in_list = opener->marker.len && dj_is_digit(opener->marker.ptr[0]);
    size_t at = core.end, extra = 0;
    while (at < end && at - core.first < DJ_MOST_PIECES) {
        const dj_piece *piece = &pieces->items[at];
        dj_span sentence = dj_pieces_sentence(pieces, at);
        if (piece->kind == DJ_PIECE_QUOTE || piece->kind == DJ_PIECE_OUTPUT ||
            (piece->cues & DJ_CUE_ALTERNATIVE))
            break;
        if (piece->kind == DJ_PIECE_CLAUSE && piece->opens >= DJ_OPENS_LINE) {
            if (!continues(pieces, sentence, end, in_list))
                break;
            in_list |= piece->marker.len > 0;
            extra = 0;
        } else if (piece->opens == DJ_OPENS_SENTENCE) {
            bool code_next =
                sentence.end < end && pieces->items[sentence.end].kind == DJ_PIECE_CODE;
            if (!code_next &&
                (++extra > SENTENCES_AFTER || dj_pieces_cues(pieces, sentence) & ASIDE))
                break;
        }
        at++;
    }
    return at;
}

dj_span dj_passage_around(const dj_reading *reading, const dj_turn *turn, dj_span core,
                          size_t floor)
{
    const dj_pieces *pieces = &reading->pieces;
    while (core.first > floor && pieces->items[core.first].opens == DJ_OPENS_CLAUSE &&
           !(pieces->items[core.first].cues & DJ_CUE_ALTERNATIVE))
        core.first--;
    return (dj_span){extend_back(reading, core, floor),
                     extend_forward(pieces, core, turn->pieces.end)};
}

dj_span dj_passage_cost(const dj_reading *reading, dj_span span)
{
    for (size_t i = span.first; i < span.end; i++) {
        dj_cues cues = reading->pieces.items[i].cues;
        if ((cues & DJ_CUE_COST) && !(cues & DJ_CUE_QUESTION))
            return dj_pieces_sentence(&reading->pieces, i);
    }
    return (dj_span){0};
}
