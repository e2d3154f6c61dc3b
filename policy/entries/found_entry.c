#include "policy/entries/found_entry.h"

FoundEntry *entry_search_add(EntrySearch *search, const RuleSource *source)
{
    static const EntryKind kinds[] = {
        [RULE_IS_UNSAID] = ENTRY_SETTING, [RULE_IS_DENY] = ENTRY_DENY,
        [RULE_IS_ASK] = ENTRY_ASK,        [RULE_IS_ALLOW] = ENTRY_ALLOW,
        [RULE_IS_HOOK] = ENTRY_HOOK,      [RULE_IS_PLUGIN] = ENTRY_PLUGIN,
    };
    FoundEntry *found = arena_keep(search->arena, g_new0(FoundEntry, 1), g_free);
    found->source = source;
    found->file = search->file;
    found->entry.kind = kinds[source ? source->is : RULE_IS_UNSAID];
    found->entry.place = "";
    g_ptr_array_add(search->found, found);
    return found;
}

const char *entry_search_keep(EntrySearch *search, char *text)
{
    return arena_keep(search->arena, text, g_free);
}

gboolean found_entry_is_setting(const FoundEntry *found)
{
    return !found->source && !(found->config && found->config->program);
}
