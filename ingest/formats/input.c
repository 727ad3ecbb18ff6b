#include "ingest/formats/input.h"

#include "kb/base/text.h"

#include <errno.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    PIECE = 64 * 1024,
    GZIP_WINDOW = MAX_WBITS + 16,
    /* Trackers shrink 4 to 30 times. Past the allowance, more than this is a bomb. */
    MOST_GROWTH = 200,
    GROWTH_ALLOWANCE = 64 * 1024 * 1024
};

struct dj_input {
    dj_document rest;
    char *read_space, *inflate_space;
    z_stream gzip;
    bool inside_member;
    size_t packed, unpacked;
    dj_slice head;
    bool head_given;
    dj_slice utf16_mark; /* empty unless the text is being turned into UTF-8 */
    dj_buf utf16;        /* the mark, and what is still to be turned */
    dj_arena turned;
};

static dejalog_status next_stored(dj_slice *out, dj_input *input)
{
    if (input->rest.fd < 0) {
        *out = dj_slice_range(input->rest.bytes, 0, PIECE);
        input->rest.bytes = dj_slice_from(input->rest.bytes, PIECE);
        return DEJALOG_OK;
    }
    size_t filled = 0;
    for (ssize_t got = 1; got && filled < PIECE; filled += (size_t)DJ_MAX(got, 0)) {
        got = read(input->rest.fd, input->read_space + filled, PIECE - filled);
        if (got < 0 && errno != EINTR)
            return dj_fail_errno("cannot be read");
    }
    *out = (dj_slice){input->read_space, filled};
    return DEJALOG_OK;
}

static void feed_gzip(dj_input *input, dj_slice packed)
{
    input->gzip.next_in = (const Bytef *)packed.ptr;
    input->gzip.avail_in = (uInt)packed.len;
    input->packed += packed.len;
}

/* Members may follow one another, as `cat a.gz b.gz` leaves them. */
static dejalog_status next_inflated(dj_slice *out, dj_input *input)
{
    z_stream *gzip = &input->gzip;
    gzip->next_out = (Bytef *)input->inflate_space;
    gzip->avail_out = PIECE;
    while (gzip->avail_out) {
        if (gzip->avail_in == 0) {
            dj_slice packed = {0};
            DJ_TRY(next_stored(&packed, input));
            if (packed.len == 0 && !input->inside_member)
                break;
            feed_gzip(input, packed);
        }
        int result = inflate(gzip, Z_NO_FLUSH);
        input->inside_member = result != Z_STREAM_END;
        if (result == Z_STREAM_END)
            inflateReset(gzip);
        else if (result != Z_OK)
            return dj_fail(DEJALOG_INVALID, "broken gzip: %s",
                           gzip->msg ? gzip->msg : "the file is cut short");
    }
    *out = (dj_slice){input->inflate_space, PIECE - gzip->avail_out};
    input->unpacked += out->len;
    if (input->unpacked > GROWTH_ALLOWANCE && input->unpacked / MOST_GROWTH > input->packed)
        return dj_fail(DEJALOG_TOO_LARGE, "gzip that grows past the limit of %d times its size",
                       MOST_GROWTH);
    return DEJALOG_OK;
}

static dejalog_status next_plain(dj_slice *out, dj_input *input)
{
    if (input->head_given)
        return input->inflate_space ? next_inflated(out, input) : next_stored(out, input);
    input->head_given = true;
    *out = input->head;
    return DEJALOG_OK;
}

static void release(void *object)
{
    dj_input *input = object;
    if (input->inflate_space)
        inflateEnd(&input->gzip);
    free(input->read_space);
    free(input->inflate_space);
    dj_buf_free(&input->utf16);
    dj_arena_clear(&input->turned);
}

dejalog_status dj_input_open(dj_input **out, dj_arena *arena, const dj_document *document)
{
    dj_input *input = *out = DJ_NEW(arena, dj_input, 1);
    dj_arena_on_clear(arena, release, input);
    input->rest = *document;
    input->read_space = document->fd < 0 ? NULL : dj_realloc(NULL, PIECE);
    DJ_TRY(next_stored(&input->head, input));
    if (!dj_slice_starts(input->head, DJ_S("\x1F\x8B")))
        return DEJALOG_OK;
    if (inflateInit2(&input->gzip, GZIP_WINDOW) != Z_OK)
        return dj_fail(DEJALOG_IO, "zlib cannot start");
    input->inflate_space = dj_realloc(NULL, PIECE);
    feed_gzip(input, input->head);
    return next_inflated(&input->head, input);
}

dj_slice dj_input_head(const dj_input *input)
{
    return input->head;
}

void dj_input_undo_utf16(dj_input *input)
{
    const dj_slice little = DJ_S("\xFF\xFE");
    const dj_slice big = DJ_S("\xFE\xFF");
    size_t zero = dj_slice_find_char(dj_slice_range(input->head, 0, 2), '\0');
    if (dj_take_prefix(&input->head, little) || zero == 1)
        input->utf16_mark = little;
    else if (dj_take_prefix(&input->head, big) || zero == 0)
        input->utf16_mark = big;
    else
        return;
    input->utf16 = dj_buf_new(2 * PIECE);
    dj_buf_add(&input->utf16, input->utf16_mark);
}

/* A surrogate at the end of a piece waits for its other half. */
static dejalog_status turn_utf16(dj_slice *out, dj_input *input, dj_slice piece)
{
    size_t high_byte = input->utf16_mark.ptr[0] == '\xFF' ? 1 : 2;
    bool halved = piece.len > 2 && (piece.ptr[piece.len - high_byte] & 0xFC) == 0xD8;
    size_t whole = piece.len - (halved ? 2 : 0);
    dj_buf_add(&input->utf16, dj_slice_range(piece, 0, whole));
    dj_arena_clear(&input->turned);
    DJ_TRY(dj_text_decode(out, &input->turned, dj_buf_slice(&input->utf16)));
    dj_buf_reset(&input->utf16);
    dj_buf_add(&input->utf16, input->utf16_mark);
    dj_buf_add(&input->utf16, dj_slice_from(piece, whole));
    return DEJALOG_OK;
}

dejalog_status dj_input_next(dj_slice *out, dj_input *input)
{
    DJ_TRY(next_plain(out, input));
    return input->utf16_mark.len ? turn_utf16(out, input, *out) : DEJALOG_OK;
}

/* Where there are LFs, a lone CR is a progress bar's and stays. */
static dj_slice with_plain_spacing(dj_arena *arena, dj_slice text)
{
    const dj_slice no_break_space = DJ_S("\xC2\xA0");
    if (dj_slice_find_char(text, '\r') == DJ_NOWHERE && !dj_slice_has(text, no_break_space))
        return text;
    char lone_cr = dj_slice_find_char(text, '\n') == DJ_NOWHERE ? '\n' : '\r';
    char *out = dj_arena_bytes(arena, text.len);
    size_t length = 0;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i] == '\r' ? lone_cr : text.ptr[i];
        while (c == '\n' && length && out[length - 1] == '\r')
            length--;
        if (c == no_break_space.ptr[0] && dj_slice_starts(dj_slice_from(text, i), no_break_space)) {
            c = ' ';
            i++;
        }
        out[length++] = c;
    }
    return (dj_slice){out, length};
}

dejalog_status dj_input_text(dj_slice *out, dj_arena *arena, dj_input *input, size_t max)
{
    dj_buf bytes = dj_buf_new(max);
    dj_slice piece = {0};
    dejalog_status status = DEJALOG_OK;
    while ((status = dj_input_next(&piece, input)) == DEJALOG_OK && piece.len && !bytes.overflowed)
        dj_buf_add(&bytes, piece);
    if (bytes.overflowed) {
        dj_buf_free(&bytes);
        return dj_fail(DEJALOG_TOO_LARGE, "text larger than the limit of %zu MiB", max / DJ_MIB);
    }
    *out = dj_buf_finish(&bytes, arena);
    DJ_TRY(status);
    DJ_TRY(dj_text_decode(out, arena, *out));
    *out = with_plain_spacing(arena, *out);
    return DEJALOG_OK;
}
