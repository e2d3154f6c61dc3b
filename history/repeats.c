/* A call's keys are enough, but for a recorded call that has no random id. That is paired with one
 * like it that a transcript has from the time of the recording. */
#include "history/repeats.h"

#include <string.h>

typedef struct {
    const char *harness;
    gint64 time_us;
} Unpaired;

struct Repeats {
    GHashTable *keys;
    GHashTable *identities; /* to whether that call has something redacted */
    GHashTable *unpaired;   /* from the hash of an input to an array of Unpaired */
};

Repeats *repeats_new(void)
{
    Repeats *repeats = g_new(Repeats, 1);
    *repeats = (Repeats){g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                         g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    return repeats;
}

void repeats_free(Repeats *repeats)
{
    g_hash_table_unref(repeats->keys);
    g_hash_table_unref(repeats->identities);
    g_hash_table_unref(repeats->unpaired);
    g_free(repeats);
}

static gboolean take_partner(GArray *alike, const HistorySource *recording)
{
    for (guint i = 0; i < alike->len; i++) {
        Unpaired other = g_array_index(alike, Unpaired, i);
        if (other.harness == recording->harness && other.time_us >= recording->recorded_from_us &&
            other.time_us <= recording->recorded_to_us) {
            g_array_remove_index_fast(alike, i);
            return TRUE;
        }
    }
    return FALSE;
}

/* Two calls with one identity and different inputs are one only if redaction may have parted them.
 */
static gboolean add_keys(Repeats *repeats, const PastCall *call)
{
    gpointer identity = GSIZE_TO_POINTER(call->identity);
    gboolean is_redacted = strstr(call->input, REDACTED) != NULL;
    gpointer was_redacted = NULL;
    if (!g_hash_table_lookup_extended(repeats->identities, identity, NULL, &was_redacted))
        g_hash_table_insert(repeats->identities, identity, GINT_TO_POINTER(is_redacted));
    else if (is_redacted || was_redacted)
        return FALSE;
    return g_hash_table_add(repeats->keys, GSIZE_TO_POINTER(call->key));
}

gboolean repeats_add(Repeats *repeats, const HistorySource *source, const PastCall *call)
{
    if (!add_keys(repeats, call))
        return FALSE;
    if (call->has_own_id)
        return TRUE;
    gpointer hash = GUINT_TO_POINTER(g_str_hash(call->input));
    GArray *alike = g_hash_table_lookup(repeats->unpaired, hash);
    if (source->recorded_from_us)
        return !alike || !take_partner(alike, source);
    if (!alike) {
        alike = g_array_new(FALSE, FALSE, sizeof(Unpaired));
        g_hash_table_insert(repeats->unpaired, hash, alike);
    }
    g_array_append_vals(alike, &(Unpaired){source->harness, call->time_us}, 1);
    return TRUE;
}
