#include "trace/policy_entry.h"

#include "base/array.h"

const char *const entry_kind_names[] = {
    [ENTRY_SETTING] = "setting", [ENTRY_DENY] = "deny",       [ENTRY_ASK] = "ask",
    [ENTRY_ALLOW] = "allow",     [ENTRY_HOOK] = "hook",       [ENTRY_PLUGIN] = "plugin",
    [ENTRY_FILE] = "file",       [ENTRY_OMITTED] = "omitted", NULL,
};

gboolean policy_entry_same(const PolicyEntry *left, const PolicyEntry *right)
{
    return g_strcmp0(left->id, right->id) == 0 && g_strcmp0(left->file, right->file) == 0;
}

/* `order` spells out what all the calls that an entry can meet have in common, from the general to
 * the particular. Entries of one `side` decide alike. */
gboolean policy_entry_order_decides(const PolicyEntry *left, const PolicyEntry *right)
{
    if (!left->order || !right->order || g_strcmp0(left->file, right->file) != 0)
        return FALSE;
    if (policy_entry_same(left, right) || (left->side && g_strcmp0(left->side, right->side) == 0))
        return FALSE;
    return g_str_has_prefix(left->order, right->order) ||
           g_str_has_prefix(right->order, left->order);
}

gboolean policy_entries_agree(const GPtrArray *left, const GPtrArray *right)
{
    g_autoptr(GPtrArray) unmatched = g_ptr_array_new();
    g_ptr_array_extend(unmatched, (GPtrArray *)right, NULL, NULL);
    ARRAY_EACH (const PolicyEntry, entry, left) {
        guint at = 0;
        for (; at < unmatched->len && !policy_entry_same(entry, unmatched->pdata[at]); at++) {
            if (policy_entry_order_decides(entry, unmatched->pdata[at]))
                return FALSE;
        }
        if (at == unmatched->len)
            return FALSE;
        g_ptr_array_remove_index(unmatched, at);
    }
    return unmatched->len == 0;
}

char *policy_entry_origin(const PolicyEntry *entry)
{
    if (entry->line <= 0)
        return g_strdup(entry->file);
    return g_strdup_printf("%s:%" G_GINT64_FORMAT, entry->file, entry->line);
}
