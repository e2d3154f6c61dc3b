#include "trace/index_trigrams.h"

#include <string.h>

/* Two bits for each byte of text leave about a fifth of them set. */
#define TEXT_BYTES_PER_BYTE 4
#define MIN_FILTER_BYTES 16
#define MAX_FILTER_BYTES (64 << 10)
#define REMEMBERED_FOLDS 4096

/* What stands before each filter in a list. Both are little-endian. */
typedef struct {
    gint64 id;
    guint64 len;
} FilterHead;

/* One number for all the cases of a character. ASCII keeps its own, since the Kelvin sign and the
 * long s are cases of it. */
static guint32 fold_character(const char *at)
{
    static _Thread_local struct {
        gunichar character;
        guint32 folded;
    } known[REMEMBERED_FOLDS];
    gunichar character = g_utf8_get_char(at);
    size_t slot = character % REMEMBERED_FOLDS;
    if (known[slot].character != character) {
        g_autofree char *folded = g_utf8_casefold(at, g_utf8_next_char(at) - at);
        /* GLib folds each case of a Cherokee letter to the other. */
        g_autofree char *lower = g_utf8_strdown(folded, -1);
        known[slot].character = character;
        known[slot].folded = lower[1] ? g_str_hash(lower) : (guchar)lower[0];
    }
    return known[slot].folded;
}

typedef struct {
    const char *at;
    guint64 last; /* the last three characters, 21 bits each */
    size_t count;
} Cursor;

/* FALSE at the end of the text. */
static inline gboolean next_trigram(Cursor *cursor, guint32 *hash)
{
    do {
        guchar byte = *cursor->at;
        if (!byte)
            return FALSE;
        guint32 folded = byte + (byte >= 'A' && byte <= 'Z') * ('a' - 'A');
        if (byte < 0x80) {
            cursor->at++;
        } else {
            folded = fold_character(cursor->at) & 0x1fffff;
            cursor->at = g_utf8_next_char(cursor->at);
        }
        cursor->last = (cursor->last << 21 | folded) & G_MAXINT64;
    } while (++cursor->count < 3);
    guint64 mixed = cursor->last * 0x9e3779b97f4a7c15U;
    *hash = (mixed ^ mixed >> 32) * 0xc2b2ae3d27d4eb4fU >> 32;
    return TRUE;
}

static size_t bit_of(guint32 hash, size_t filter_len)
{
    return (guint64)hash * filter_len * 8 >> 32;
}

void trigrams_hash(GArray *hashes, const char *text)
{
    guint32 hash = 0;
    for (Cursor cursor = {.at = text}; next_trigram(&cursor, &hash);)
        g_array_append_val(hashes, hash);
}

void trigrams_add_filter(GByteArray *filters, gint64 id, const char *text)
{
    size_t wanted = strlen(text) / TEXT_BYTES_PER_BYTE;
    size_t len = CLAMP(wanted, MIN_FILTER_BYTES, MAX_FILTER_BYTES);
    FilterHead head = {GINT64_TO_LE(id), GUINT64_TO_LE(len)};
    g_byte_array_append(filters, (const guint8 *)&head, sizeof head);
    g_byte_array_set_size(filters, filters->len + len);
    guint8 *filter = memset(filters->data + filters->len - len, 0, len);
    guint32 hash = 0;
    for (Cursor cursor = {.at = text}; next_trigram(&cursor, &hash);) {
        size_t bit = bit_of(hash, len);
        filter[bit / 8] |= 1 << bit % 8;
    }
}

static gboolean passes(Slice filter, const GArray *hashes)
{
    for (guint i = 0; i < hashes->len; i++) {
        size_t bit = bit_of(g_array_index(hashes, guint32, i), filter.len);
        if (!((guchar)filter.data[bit / 8] >> bit % 8 & 1))
            return FALSE;
    }
    return TRUE;
}

gboolean trigrams_find(Slice filters, const GArray *hashes, GArray *ids)
{
    for (size_t at = 0; at < filters.len;) {
        FilterHead head;
        if (filters.len - at < sizeof head)
            return FALSE;
        memcpy(&head, filters.data + at, sizeof head);
        at += sizeof head;
        guint64 len = GUINT64_FROM_LE(head.len);
        if (len < MIN_FILTER_BYTES || len > filters.len - at)
            return FALSE;
        gint64 id = GINT64_FROM_LE(head.id);
        if (passes((Slice){filters.data + at, len}, hashes))
            g_array_append_val(ids, id);
        at += len;
    }
    return TRUE;
}
