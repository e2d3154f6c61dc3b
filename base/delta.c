/* The common prefix and suffix are cut first. Between them, blocks of the base are indexed by their
 * ends and looked up at each position of the body, so that a nonce or a cache marker that moves
 * costs a few bytes. Short runs are left to zstd, which codes them better. */
#include "base/delta.h"

#include <string.h>

#define MIN_COPY 256
#define BLOCK 64

static size_t common_prefix(const char *a, const char *b, size_t most)
{
    size_t len = 0;
    while (most - len >= BLOCK && memcmp(a + len, b + len, BLOCK) == 0)
        len += BLOCK;
    while (len < most && a[len] == b[len])
        len++;
    return len;
}

static size_t common_suffix(const char *a_end, const char *b_end, size_t most)
{
    size_t len = 0;
    while (most - len >= BLOCK && memcmp(a_end - len - BLOCK, b_end - len - BLOCK, BLOCK) == 0)
        len += BLOCK;
    while (len < most && *(a_end - len - 1) == *(b_end - len - 1))
        len++;
    return len;
}

static void common_ends(Slice base, Slice body, size_t *prefix, size_t *suffix)
{
    size_t most = MIN(base.len, body.len);
    *prefix = common_prefix(base.data, body.data, most);
    *suffix = common_suffix(base.data + base.len, body.data + body.len, most - *prefix);
}

size_t delta_likeness(Slice base, Slice body)
{
    size_t prefix, suffix;
    common_ends(base, body, &prefix, &suffix);
    return prefix + suffix;
}

static size_t block_slot(const char *block, guint bits)
{
    guint64 head, tail;
    memcpy(&head, block, sizeof head);
    memcpy(&tail, block + BLOCK - sizeof tail, sizeof tail);
    return ((head * 0x9e3779b97f4a7c15 + tail) * 0xc2b2ae3d27d4eb4f) >> (64 - bits);
}

static void add_copy(GArray *copies, Copy copy)
{
    if (copy.len >= MIN_COPY)
        g_array_append_val(copies, copy);
}

static void find_between(GArray *copies, Slice base, Slice body, size_t prefix, size_t suffix)
{
    size_t base_end = base.len - suffix;
    size_t end = body.len - suffix;
    if (base_end - prefix < MIN_COPY || end - prefix < MIN_COPY)
        return;
    guint bits = g_bit_storage((base_end - prefix) / BLOCK) + 2;
    g_autofree guint32 *blocks = g_new0(guint32, (size_t)1 << bits); /* offset + 1 */
    for (size_t at = prefix; at + BLOCK <= base_end; at += BLOCK) {
        guint32 *slot = &blocks[block_slot(base.data + at, bits)];
        *slot = *slot ? *slot : at + 1;
    }

    size_t done = prefix;
    for (size_t at = prefix; at + BLOCK <= end; at++) {
        size_t from = blocks[block_slot(body.data + at, bits)];
        if (!from-- || memcmp(base.data + from, body.data + at, BLOCK) != 0)
            continue;
        size_t before = common_suffix(base.data + from, body.data + at, MIN(from, at - done));
        size_t after =
            common_prefix(base.data + from, body.data + at, MIN(base.len - from, end - at));
        if (before + after >= MIN_COPY) {
            add_copy(copies, (Copy){at - before, from - before, before + after});
            done = at + after;
        }
        at += after - 1;
    }
}

GArray *delta_find(Slice base, Slice body)
{
    GArray *copies = g_array_new(FALSE, FALSE, sizeof(Copy));
    size_t prefix, suffix;
    common_ends(base, body, &prefix, &suffix);
    add_copy(copies, (Copy){0, 0, prefix});
    find_between(copies, base, body, prefix, suffix);
    add_copy(copies, (Copy){body.len - suffix, base.len - suffix, suffix});
    return copies;
}
