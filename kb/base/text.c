#include "kb/base/text.h"

enum {
    REPLACEMENT = 0xFFFD,
    SNIFFED_BYTES = 4096,
    WORST_GROWTH = 3
};

static unsigned byte_at(dj_slice text, size_t at)
{
    return (unsigned char)text.ptr[at];
}

size_t dj_text_char_length(dj_slice text)
{
    unsigned lead = text.len ? byte_at(text, 0) : 0;
    if (lead < 0x80)
        return lead != 0;
    size_t length = lead < 0xC2 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF5 ? 4 : 0;
    if (length == 0 || text.len < length)
        return 0;
    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (byte_at(text, 1) < low || byte_at(text, 1) > high)
        return 0;
    for (size_t i = 2; i < length; i++)
        if ((byte_at(text, i) & 0xC0) != 0x80)
            return 0;
    return length;
}

void dj_text_add_code_point(dj_buf *out, uint32_t code_point)
{
    static const unsigned char leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    if (code_point == 0 || code_point > 0x10FFFF || (code_point & ~0x7FFU) == 0xD800)
        code_point = REPLACEMENT;
    int trailing = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    dj_buf_add_char(out, (char)(leads[trailing] | code_point >> (6 * trailing)));
    while (trailing--)
        dj_buf_add_char(out, (char)(0x80 | (code_point >> (6 * trailing) & 0x3F)));
}

static bool is_plain_ascii(const char eight[8])
{
    uint64_t bytes = 0;
    memcpy(&bytes, eight, sizeof bytes);
    return ((bytes | (bytes - 0x0101010101010101U)) & 0x8080808080808080U) == 0;
}

static size_t sound_length(dj_slice text)
{
    size_t at = 0;
    for (size_t step = 1; step; at += step)
        step = text.len - at >= 8 && is_plain_ascii(text.ptr + at)
                   ? 8
                   : dj_text_char_length(dj_slice_from(text, at));
    return at;
}

static uint32_t as_replacement(unsigned byte)
{
    (void)byte;
    return REPLACEMENT;
}

static uint32_t as_windows_1252(unsigned byte)
{
    static const uint16_t from_0x80[] = {
        0x20AC, 0xFFFD, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xFFFD, 0x017D, 0xFFFD, 0xFFFD, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0xFFFD, 0x017E, 0x0178};
    return byte >= 0x80 && byte < 0xA0 ? from_0x80[byte - 0x80] : byte;
}

static dj_slice replace_strays(dj_arena *arena, dj_slice text, uint32_t (*meaning)(unsigned))
{
    size_t sound = sound_length(text);
    if (sound == text.len)
        return text;
    dj_buf out = dj_buf_new(text.len * WORST_GROWTH);
    for (; sound < text.len; sound = sound_length(text)) {
        dj_buf_add(&out, dj_slice_range(text, 0, sound));
        dj_text_add_code_point(&out, meaning(byte_at(text, sound)));
        text = dj_slice_from(text, sound + 1);
    }
    dj_buf_add(&out, text);
    return dj_buf_finish(&out, arena);
}

dj_slice dj_text_repair(dj_arena *arena, dj_slice text)
{
    return replace_strays(arena, text, as_replacement);
}

static uint32_t utf16_unit(dj_slice bytes, size_t at, bool big_endian)
{
    return byte_at(bytes, at + !big_endian) << 8 | byte_at(bytes, at + big_endian);
}

static dj_slice from_utf16(dj_arena *arena, dj_slice bytes, bool big_endian)
{
    dj_buf out = dj_buf_new(bytes.len * 2);
    for (size_t at = 0; at + 1 < bytes.len; at += 2) {
        uint32_t unit = utf16_unit(bytes, at, big_endian);
        uint32_t next = at + 3 < bytes.len ? utf16_unit(bytes, at + 2, big_endian) : 0;
        if ((unit & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
            unit = 0x10000 + ((unit & 0x3FF) << 10 | (next & 0x3FF));
            at += 2;
        }
        dj_text_add_code_point(&out, unit);
    }
    return dj_buf_finish(&out, arena);
}

/* UTF-16 with no BOM: in mostly Latin text, every other byte is zero and hardly any between. */
static bool has_zeros_at(dj_slice head, size_t parity)
{
    size_t zeros[2] = {0, 0};
    for (size_t i = 0; i < head.len; i++)
        zeros[i % 2] += head.ptr[i] == '\0';
    return zeros[parity] * 3 > head.len && zeros[!parity] * 32 <= head.len;
}

/* Random bytes hold 9% of such controls and machine code far more; text has next to none. */
static bool is_binary(dj_slice head)
{
    size_t controls = 0;
    for (size_t i = 0; i < head.len; i++) {
        unsigned byte = byte_at(head, i);
        controls += byte < 0x20 && (byte < '\a' || byte > '\r') && byte != 0x1B;
    }
    return controls > 3 && controls * 20 > head.len;
}

/* A file that has any multi-byte UTF-8 is UTF-8, however many strays it also has. */
static bool has_utf8(dj_slice text)
{
    for (size_t i = 0; i < text.len; i++)
        if (byte_at(text, i) >= 0xC2 && dj_text_char_length(dj_slice_from(text, i)) > 1)
            return true;
    return false;
}

dejalog_status dj_text_decode(dj_slice *out, dj_arena *arena, dj_slice bytes)
{
    dj_slice head = dj_slice_range(bytes, 0, SNIFFED_BYTES);
    bool marked_utf8 = dj_take_prefix(&bytes, DJ_S("\xEF\xBB\xBF"));
    if (dj_take_prefix(&bytes, DJ_S("\xFF\xFE")) || has_zeros_at(head, 1))
        bytes = from_utf16(arena, bytes, false);
    else if (dj_take_prefix(&bytes, DJ_S("\xFE\xFF")) || has_zeros_at(head, 0))
        bytes = from_utf16(arena, bytes, true);
    if (is_binary(dj_slice_range(bytes, 0, SNIFFED_BYTES)))
        return dj_fail(DEJALOG_INVALID, "a binary file, not text");
    if (sound_length(bytes) < bytes.len)
        bytes = replace_strays(arena, bytes,
                               marked_utf8 || has_utf8(bytes) ? as_replacement : as_windows_1252);
    *out = bytes;
    return DEJALOG_OK;
}

dj_slice dj_text_head(dj_slice text, size_t max)
{
    if (text.len <= max)
        return text;
    while (max && (byte_at(text, max) & 0xC0) == 0x80)
        max--;
    return dj_slice_range(text, 0, max);
}

dj_slice dj_text_shorten(dj_arena *arena, dj_slice text, size_t max)
{
    const dj_slice ellipsis = DJ_S("…");
    if (text.len <= max || max < ellipsis.len)
        return dj_text_head(text, max);
    dj_slice head = dj_text_head(text, max - ellipsis.len);
    return dj_arena_format(arena, "%.*s%s", DJ_FMT(head), ellipsis.ptr);
}

/* C0 and C1 controls, and the bidirectional overrides that make a command read as another. */
static bool steers_terminal(dj_slice character)
{
    unsigned lead = byte_at(character, 0);
    if (character.len == 1)
        return (lead < 0x20 && lead != '\n' && lead != '\t') || lead == 0x7F;
    if (character.len == 2)
        return lead == 0xC2 && byte_at(character, 1) < 0xA0;
    unsigned tail = byte_at(character, 1) << 8 | byte_at(character, 2);
    return lead == 0xE2 &&
           ((tail >= 0x80AA && tail <= 0x80AE) || (tail >= 0x81A6 && tail <= 0x81A9));
}

void dj_text_add_for_terminal(dj_buf *out, dj_slice text)
{
    while (text.len) {
        dj_slice character = dj_slice_range(text, 0, dj_text_char_length(text));
        if (character.len && !steers_terminal(character))
            dj_buf_add(out, character);
        else if (!dj_slice_starts(text, DJ_S("\r\n")))
            dj_text_add_code_point(out, REPLACEMENT);
        text = dj_slice_from(text, DJ_MAX(character.len, 1));
    }
}

void dj_text_add_for_url(dj_buf *out, dj_slice text)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (dj_is_word(c) || c == '-' || c == '.' || c == '~')
            dj_buf_add_char(out, c);
        else
            dj_buf_format(out, "%%%02X", byte_at(text, i));
    }
}
