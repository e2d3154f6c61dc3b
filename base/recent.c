/* Forgetting a conversation costs its size once more if it comes back. So the larger one is, the
 * more other traffic has to pass before it is forgotten. */
#include "base/recent.h"

#include <string.h>

#include "base/array.h"

#define MAX_ENTRIES 64
#define MAX_BYTES (256 << 20)
/* Beyond this many bytes in all, a request is kept until the new bytes since it are this many times
 * its size. Each later request counts as some new bytes, however few it has. */
#define ALWAYS_KEPT_BYTES (4 << 20)
#define MAX_AGE 16
#define MIN_NEW_BYTES (32 << 10)
/* What a request may drop of the one before it, as a reminder or a cache marker. */
#define MAX_DROPPED_BYTES (4 << 10)
/* How much of what a request added is looked for in the next one. */
#define SAMPLE_BYTES 256

typedef struct {
    GBytes *request;
    void *state;
    size_t newest;   /* an offset amid its longest run of new bytes */
    guint64 seen_at; /* Recent.new_bytes once it was added */
} Entry;

struct Recent {
    GPtrArray *entries; /* of Entry, newest first */
    GDestroyNotify free_state;
    size_t bytes;
    guint64 new_bytes;
};

Recent *recent_new(GDestroyNotify free_state)
{
    Recent *recent = g_new(Recent, 1);
    *recent = (Recent){.entries = g_ptr_array_new(), .free_state = free_state};
    return recent;
}

/* Returns its state. */
static void *take_entry(Recent *recent, guint index)
{
    g_autofree Entry *entry = g_ptr_array_remove_index(recent->entries, index);
    recent->bytes -= g_bytes_get_size(entry->request);
    g_bytes_unref(entry->request);
    return entry->state;
}

void recent_free(Recent *recent)
{
    while (recent->entries->len)
        recent->free_state(take_entry(recent, 0));
    g_ptr_array_unref(recent->entries);
    g_free(recent);
}

static const Entry *most_alike(const Recent *recent, Slice request)
{
    if (recent->entries->len == 1)
        return recent->entries->pdata[0];
    const Entry *best = NULL;
    size_t best_likeness = 0;
    ARRAY_EACH (const Entry, entry, recent->entries) {
        Slice earlier = slice_of_bytes(entry->request);
        if (best && earlier.len <= best_likeness)
            continue;
        size_t likeness = delta_likeness(earlier, request);
        if (!best || likeness > best_likeness) {
            best = entry;
            best_likeness = likeness;
        }
    }
    return best;
}

/* Conversations that have their start in common, as a fork has with its parent, differ in what each
 * added last. */
static gboolean is_continued(const Entry *entry, const GArray *copies)
{
    size_t len = g_bytes_get_size(entry->request);
    size_t copied = 0;
    gboolean has_newest = FALSE;
    for (guint i = 0; i < copies->len; i++) {
        Copy copy = g_array_index(copies, Copy, i);
        copied += copy.len;
        has_newest |= copy.from <= entry->newest && entry->newest < copy.from + copy.len;
    }
    return copied + MIN(len / 10, MAX_DROPPED_BYTES) >= len || (has_newest && copied >= len / 2);
}

/* The bytes of a request that are not among its copies. */
typedef struct {
    size_t total;
    Slice longest; /* run of them */
} NewBytes;

static NewBytes measure_new(Slice request, const GArray *copies)
{
    NewBytes added = {0};
    size_t start = 0;
    for (guint i = 0; i <= copies->len; i++) {
        Copy next = i < copies->len ? g_array_index(copies, Copy, i) : (Copy){.to = request.len};
        added.total += next.to - start;
        if (next.to - start > added.longest.len)
            added.longest = (Slice){request.data + start, next.to - start};
        start = next.to + next.len;
    }
    return added;
}

/* Whether `text` holds a sample of what the entry added. */
static gboolean holds_newest(Slice text, const Entry *entry)
{
    Slice earlier = slice_of_bytes(entry->request);
    return text.len >= SAMPLE_BYTES && entry->newest < earlier.len &&
           earlier.len - entry->newest >= SAMPLE_BYTES &&
           memmem(text.data, text.len, earlier.data + entry->newest, SAMPLE_BYTES);
}

/* Conversations that drop their oldest messages may all start and end alike. So if the likeliest
 * is not continued, what it leaves over is searched for what each of the others added last. */
RecentMatch recent_find(const Recent *recent, GBytes *request)
{
    Slice body = slice_of_bytes(request);
    const Entry *likeliest = most_alike(recent, body);
    GArray *copies = delta_find(slice_of_bytes(likeliest ? likeliest->request : NULL), body);
    RecentMatch match = {likeliest ? likeliest->state : NULL, copies,
                         likeliest && is_continued(likeliest, copies)};
    NewBytes added = measure_new(body, copies);
    ARRAY_EACH (const Entry, entry, match.continues ? NULL : recent->entries) {
        if (entry == likeliest || !holds_newest(added.longest, entry))
            continue;
        g_autoptr(GArray) other = delta_find(slice_of_bytes(entry->request), body);
        if (measure_new(body, other).total >= added.total)
            break;
        g_array_unref(copies);
        return (RecentMatch){entry->state, g_array_ref(other), is_continued(entry, other)};
    }
    return match;
}

static double age_of(const Recent *recent, guint index)
{
    const Entry *entry = recent->entries->pdata[index];
    return (double)(recent->new_bytes - entry->seen_at) /
           (double)(g_bytes_get_size(entry->request) + 1);
}

static void forget_oldest(Recent *recent)
{
    while (recent->entries->len > 1) {
        guint oldest = 1;
        for (guint i = 2; i < recent->entries->len; i++)
            oldest = age_of(recent, i) > age_of(recent, oldest) ? i : oldest;
        if (recent->entries->len <= MAX_ENTRIES && recent->bytes <= MAX_BYTES &&
            (recent->bytes <= ALWAYS_KEPT_BYTES || age_of(recent, oldest) <= MAX_AGE))
            return;
        recent->free_state(take_entry(recent, oldest));
    }
}

void recent_add(Recent *recent, RecentMatch *match, GBytes *request, void *state)
{
    g_autoptr(GArray) copies = g_steal_pointer(&match->copies);
    for (guint i = 0; match->continues && i < recent->entries->len; i++) {
        if (((Entry *)recent->entries->pdata[i])->state != match->state)
            continue;
        if (take_entry(recent, i) != state)
            recent->free_state(match->state);
        break;
    }
    Slice body = slice_of_bytes(request);
    NewBytes added = measure_new(body, copies);
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){.request = g_bytes_ref(request), .state = state, .newest = G_MAXSIZE};
    if (added.total > 0)
        entry->newest = added.longest.data - body.data + added.longest.len / 2;
    entry->seen_at = recent->new_bytes += MAX(added.total, MIN_NEW_BYTES);
    recent->bytes += body.len;
    g_ptr_array_insert(recent->entries, 0, entry);
    forget_oldest(recent);
}
