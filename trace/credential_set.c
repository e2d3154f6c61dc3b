/* Tokens share their prefixes, so a value is looked up by its end. A Bloom filter holds the last
 * four windows of five bytes of each, and the search need only try every fourth window of a text.
 * Memory is bounded by two generations: when the newer is full, the older is dropped. */
#include "trace/credential_set.h"

#include <string.h>

#define WINDOW_LEN 5
#define STRIDE (CREDENTIAL_SET_MIN_LEN - WINDOW_LEN + 1)
#define FILTER_BITS 16
#define HASHED_LEN 64
/* Each costs a look-up wherever the ending stands. */
#define MAX_LENGTHS_PER_ENDING 16

typedef struct {
    GHashTable *values;  /* of Slice, each with its bytes after it */
    GHashTable *lengths; /* by ending_of, a GSList of the lengths of the values that end so */
    size_t bytes;
} Generation;

struct CredentialSet {
    Generation newer;
    Generation older;
    guint64 *filter; /* NULL while the set is empty */
};

static guint hash_value(gconstpointer data)
{
    const Slice *value = data;
    guint64 hash = value->len;
    for (size_t i = sizeof hash; i <= MIN(value->len, HASHED_LEN); i += sizeof hash) {
        guint64 head, tail;
        memcpy(&head, value->data + i - sizeof head, sizeof head);
        memcpy(&tail, value->data + value->len - i, sizeof tail);
        hash = (hash + head + tail * 33) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    }
    return (guint)hash;
}

static gboolean same_value(gconstpointer a, gconstpointer b)
{
    const Slice *first = a;
    const Slice *second = b;
    return first->len == second->len && memcmp(first->data, second->data, first->len) == 0;
}

static Generation generation_new(void)
{
    return (Generation){g_hash_table_new_full(hash_value, same_value, g_free, NULL),
                        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_slist_free), 0};
}

static void generation_clear(Generation *generation)
{
    g_hash_table_unref(generation->values);
    g_hash_table_unref(generation->lengths);
}

CredentialSet *credential_set_new(void)
{
    CredentialSet *set = g_new(CredentialSet, 1);
    *set = (CredentialSet){generation_new(), generation_new(), NULL};
    return set;
}

void credential_set_free(CredentialSet *set)
{
    if (!set)
        return;
    generation_clear(&set->newer);
    generation_clear(&set->older);
    g_free(set->filter);
    g_free(set);
}

static gpointer ending_of(const char *end)
{
    guint64 bytes;
    memcpy(&bytes, end - sizeof bytes, sizeof bytes);
    return GUINT_TO_POINTER((bytes * 0x9e3779b97f4a7c15) >> 32);
}

static inline guint64 hash_window(const char *end)
{
    guint32 bytes;
    memcpy(&bytes, end - sizeof bytes, sizeof bytes);
    return ((guint64)bytes << 8 | (guchar)end[-WINDOW_LEN]) * 0x9e3779b97f4a7c15;
}

/* The top of a hash chooses a word of the filter, and what follows chooses three bits in it. */
static inline guint64 bits_of(guint64 hash)
{
    return (guint64)1 << (hash >> 42 & 63) | (guint64)1 << (hash >> 36 & 63) |
           (guint64)1 << (hash >> 30 & 63);
}

static void add_to_filter(gpointer value, gpointer unused, gpointer filter)
{
    const Slice *slice = value;
    for (size_t back = 0; back < STRIDE; back++) {
        guint64 hash = hash_window(slice->data + slice->len - back);
        ((guint64 *)filter)[hash >> (64 - FILTER_BITS)] |= bits_of(hash);
    }
}

static void start_generation(CredentialSet *set)
{
    generation_clear(&set->older);
    set->older = set->newer;
    set->newer = generation_new();
    memset(set->filter, 0, sizeof *set->filter << FILTER_BITS);
    g_hash_table_foreach(set->older.values, add_to_filter, set->filter);
}

gboolean credential_set_add(CredentialSet *set, Slice value)
{
    if (value.len < CREDENTIAL_SET_MIN_LEN || g_hash_table_contains(set->newer.values, &value))
        return FALSE;
    gboolean is_new = !g_hash_table_contains(set->older.values, &value);
    if (!set->filter)
        set->filter = g_new0(guint64, 1 << FILTER_BITS);
    if (g_hash_table_size(set->newer.values) == CREDENTIAL_SET_COUNT ||
        set->newer.bytes >= CREDENTIAL_SET_BYTES)
        start_generation(set);
    Slice *copy = g_malloc(sizeof *copy + value.len);
    *copy = (Slice){memcpy(copy + 1, value.data, value.len), value.len};
    g_hash_table_add(set->newer.values, copy);
    set->newer.bytes += value.len;
    add_to_filter(copy, NULL, set->filter);

    gpointer ending = ending_of(value.data + value.len);
    gpointer len = GSIZE_TO_POINTER(value.len);
    GSList *lengths = g_hash_table_lookup(set->newer.lengths, ending);
    if (!lengths)
        g_hash_table_insert(set->newer.lengths, ending, g_slist_prepend(NULL, len));
    else if (!g_slist_find(lengths, len) && g_slist_length(lengths) < MAX_LENGTHS_PER_ENDING)
        lengths->next = g_slist_prepend(lengths->next, len);
    return is_new;
}

/* The longest value that ends at `end` in `text`, by its length; 0 if there is none. */
static size_t find_ending_at(const Generation *generation, Slice text, size_t end)
{
    size_t longest = 0;
    for (GSList *each = g_hash_table_lookup(generation->lengths, ending_of(text.data + end)); each;
         each = each->next) {
        size_t len = GPOINTER_TO_SIZE(each->data);
        if (len > longest && len <= end &&
            g_hash_table_contains(generation->values, &(Slice){text.data + end - len, len}))
            longest = len;
    }
    return longest;
}

/* Past each further repeat of the `period` bytes before `at`. */
static size_t skip_repeats(Slice text, size_t at, size_t period)
{
    while (text.len - at >= period && memcmp(text.data + at, text.data + at - period, period) == 0)
        at += period;
    return at;
}

void credential_set_find(CredentialSet *set, Slice text, GArray *found)
{
    const guint64 *filter = set->filter;
    Span last = {0};
    for (size_t at = WINDOW_LEN; filter && at <= text.len; at += STRIDE) {
        guint64 hash = hash_window(text.data + at);
        guint64 word = filter[hash >> (64 - FILTER_BITS)];
        if (G_LIKELY(!word || (word & bits_of(hash)) != bits_of(hash)))
            continue;
        for (size_t end = MAX(at, CREDENTIAL_SET_MIN_LEN); end < at + STRIDE && end <= text.len;
             end++) {
            size_t newer = find_ending_at(&set->newer, text, end);
            size_t older = find_ending_at(&set->older, text, end);
            Span span = {end - MAX(newer, older), end};
            if (older > newer)
                credential_set_add(set, (Slice){text.data + span.start, older});
            if (span.start == end)
                continue;
            /* A long value that overlaps itself would be compared again at each of its periods. */
            size_t len = end - span.start;
            gboolean overlaps_itself =
                len > HASHED_LEN && span.start < last.end && len == last.end - last.start;
            if (overlaps_itself)
                span.end = skip_repeats(text, end, end - last.end);
            g_array_append_val(found, span);
            last = (Span){span.end - len, span.end};
            if (span.end > end) {
                at = span.end + 1 - STRIDE;
                break;
            }
        }
    }
}
