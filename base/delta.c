/* The common prefix and suffix are cut first. Then a fixed number of the base's blocks are indexed,
 * and looked up at each position of the body that is left. So a shared byte is compared once, and a
 * nonce or a cache marker that moves costs a few bytes. */
#include "base/delta.h"

#include <string.h>

#define MIN_COPY 256
#define BLOCK 64
#define LONG_BLOCK 2048
/* Blocks are taken from the part of the base that has changed. A long addition may be a file that
 * is read again, or a picture that is sent again, so for that some are taken from all of it. */
#define LONG_ADDITION (16 << 10)
#define CHANGED_BLOCKS 1024
#define OTHER_BLOCKS 256
#define INDEX_BITS 12
#define SAMPLES 16
/* How far an edit may move a sample. */
#define MAX_SHIFT 512

static size_t common_prefix(const char *a, const char *b, size_t most)
{
    size_t len = 0;
    for (size_t step = LONG_BLOCK; step >= BLOCK; step /= LONG_BLOCK / BLOCK) {
        while (most - len >= step && memcmp(a + len, b + len, step) == 0)
            len += step;
    }
    while (len < most && a[len] == b[len])
        len++;
    return len;
}

static size_t common_suffix(const char *a_end, const char *b_end, size_t most)
{
    size_t len = 0;
    for (size_t step = LONG_BLOCK; step >= BLOCK; step /= LONG_BLOCK / BLOCK) {
        while (most - len >= step && memcmp(a_end - len - step, b_end - len - step, step) == 0)
            len += step;
    }
    while (len < most && *(a_end - len - 1) == *(b_end - len - 1))
        len++;
    return len;
}

/* Whether `body` has the block at `at` of `base` at about `*shift` bytes further on. If so, that
 * becomes exact. */
static gboolean finds_sample(Slice base, Slice body, size_t at, gssize *shift)
{
    gssize expected = (gssize)at + *shift;
    if (expected >= 0 && (size_t)expected + BLOCK <= body.len &&
        memcmp(base.data + at, body.data + expected, BLOCK) == 0)
        return TRUE;
    gssize start = CLAMP(expected - MAX_SHIFT, 0, (gssize)body.len);
    gssize end = CLAMP(expected + BLOCK + MAX_SHIFT, 0, (gssize)body.len);
    const char *found = memmem(body.data + start, end - start, base.data + at, BLOCK);
    if (found)
        *shift = found - body.data - (gssize)at;
    return found != NULL;
}

/* How much of `base`, up to `most` bytes from one end, the samples find. Each miss halves the
 * distance to the next. */
static size_t sample_end(Slice base, Slice body, size_t most, gboolean backwards)
{
    gssize shift = backwards ? (gssize)body.len - (gssize)base.len : 0;
    size_t len = 0;
    for (size_t step = MAX(base.len / SAMPLES, 4 * BLOCK); step >= BLOCK;) {
        size_t next = len + step;
        if (next <= most &&
            finds_sample(base, body, backwards ? base.len - next : next - BLOCK, &shift))
            len = next;
        else
            step /= 2;
    }
    return len;
}

size_t delta_likeness(Slice base, Slice body)
{
    size_t most = MIN(base.len, body.len);
    size_t start = sample_end(base, body, most, FALSE);
    return start + sample_end(base, body, most - start, TRUE);
}

typedef struct {
    guint32 hash;
    guint32 end; /* of the block in the base; 0 in an empty slot */
} Slot;

static guint32 hash_block(const char *block)
{
    guint64 head, tail;
    memcpy(&head, block, sizeof head);
    memcpy(&tail, block + BLOCK - sizeof tail, sizeof tail);
    return ((head * 0x9e3779b97f4a7c15 + tail) * 0xc2b2ae3d27d4eb4f) >> 32;
}

static void index_blocks(Slot *slots, Slice base, size_t start, size_t end, size_t count)
{
    size_t step = MAX((end - start) / count, BLOCK);
    for (size_t at = start; at + BLOCK <= end; at += step) {
        guint32 hash = hash_block(base.data + at);
        Slot *slot = &slots[hash >> (32 - INDEX_BITS)];
        if (!slot->end)
            *slot = (Slot){hash, at + BLOCK};
    }
}

static void add_copy(GArray *copies, Copy copy)
{
    Copy *last = copies->len ? &g_array_index(copies, Copy, copies->len - 1) : NULL;
    if (last && last->to + last->len == copy.to && last->from + last->len == copy.from)
        last->len += copy.len;
    else if (copy.len >= MIN_COPY)
        g_array_append_val(copies, copy);
}

static void find_between(GArray *copies, Slice base, Slice body, size_t prefix, size_t suffix)
{
    size_t end = body.len - suffix;
    gboolean is_long = end - prefix >= LONG_ADDITION;
    if (end - prefix < MIN_COPY || base.len - (is_long ? 0 : prefix + suffix) < MIN_COPY)
        return;
    Slot slots[1 << INDEX_BITS] = {0};
    index_blocks(slots, base, prefix, base.len - suffix, CHANGED_BLOCKS);
    if (is_long)
        index_blocks(slots, base, 0, base.len, OTHER_BLOCKS);

    size_t done = prefix;
    for (size_t at = prefix; at + BLOCK <= end; at++) {
        guint32 hash = hash_block(body.data + at);
        Slot slot = slots[hash >> (32 - INDEX_BITS)];
        if (G_LIKELY(slot.hash != hash) || !slot.end)
            continue;
        size_t from = slot.end - BLOCK;
        size_t after =
            common_prefix(base.data + from, body.data + at, MIN(base.len - from, end - at));
        if (after < BLOCK)
            continue;
        size_t before = common_suffix(base.data + from, body.data + at, MIN(from, at - done));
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
    size_t most = MIN(base.len, body.len);
    size_t prefix = common_prefix(base.data, body.data, most);
    size_t suffix = common_suffix(base.data + base.len, body.data + body.len, most - prefix);
    add_copy(copies, (Copy){0, 0, prefix});
    find_between(copies, base, body, prefix, suffix);
    add_copy(copies, (Copy){body.len - suffix, base.len - suffix, suffix});
    return copies;
}

const Copy *delta_copy_from(const GArray *copies, size_t offset)
{
    guint low = 0;
    for (guint high = copies->len; low < high;) {
        guint middle = (low + high) / 2;
        const Copy *copy = &g_array_index(copies, Copy, middle);
        if (copy->to + copy->len <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < copies->len ? &g_array_index(copies, Copy, low) : NULL;
}
