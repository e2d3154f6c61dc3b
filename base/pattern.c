#include "base/pattern.h"

/* Patterns come from profiles and are few, so each is compiled once and kept. */
static GRegex *compiled(const char *pattern)
{
    static GMutex lock;
    static GHashTable *cache;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!cache)
        cache = g_hash_table_new(g_str_hash, g_str_equal);
    GRegex *regex = g_hash_table_lookup(cache, pattern);
    if (!regex) {
        /* Raw, because recorded text need not be UTF-8. */
        regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
        g_hash_table_insert(cache, g_strdup(pattern), regex);
    }
    return regex;
}

gboolean pattern_match(const char *pattern, const char *text)
{
    return text && g_regex_match(compiled(pattern), text, 0, NULL);
}

char *pattern_capture(const char *pattern, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    return text && g_regex_match(compiled(pattern), text, 0, &match) ? g_match_info_fetch(match, 1)
                                                                     : NULL;
}
