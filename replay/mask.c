#include "replay/mask.h"

#include <string.h>

#include "base/array.h"
#include "trace/content_hash.h"

#define HASH_SAMPLES 32
#define BLANK "…"
#define YEAR_S ((gint64)366 * 24 * 60 * 60)

struct Mask {
    GPtrArray *dropped; /* of GRegex: the profile's */
    GRegex *blanked;
    gint64 earliest_s; /* the numbers that count as times */
    gint64 latest_s;
    const FolderMove *move;
    GHashTable *kept;  /* every text that was given or returned */
    GHashTable *texts; /* from a kept text to its masked form */
    GHashTable *jsons;
    GHashTable *exact_jsons;
};

/* Reads only some of a long text, since the comparison that follows reads it all. */
static guint hash_text(gconstpointer data)
{
    const guchar *text = data;
    size_t len = strlen(data);
    size_t step = MAX(sizeof(guint64), len / HASH_SAMPLES);
    guint64 hash = len;
    for (size_t at = 0; at < len; at += step) {
        guint64 word = 0;
        memcpy(&word, text + at, MIN(sizeof word, len - at));
        hash = (hash ^ word ^ hash >> 29) * 0x9e3779b97f4a7c15U;
    }
    return hash >> 32;
}

Mask *mask_new(const Profile *profile)
{
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_OPTIMIZE;
    Mask *mask = g_new0(Mask, 1);
    mask->dropped = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    for (char **pattern = profile ? profile->replay.varies : NULL; pattern && *pattern; pattern++)
        g_ptr_array_add(mask->dropped, g_regex_new(*pattern, G_REGEX_RAW, 0, NULL));
    mask->blanked = g_regex_new(CONTENT_VARYING("(\\d{10})"), flags, 0, NULL);
    gint64 now_s = g_get_real_time() / G_USEC_PER_SEC;
    mask->earliest_s = now_s - YEAR_S;
    mask->latest_s = now_s + YEAR_S;
    mask->kept = g_hash_table_new_full(hash_text, g_str_equal, g_free, NULL);
    mask->texts = g_hash_table_new(hash_text, g_str_equal);
    mask->jsons = g_hash_table_new(hash_text, g_str_equal);
    mask->exact_jsons = g_hash_table_new(hash_text, g_str_equal);
    return mask;
}

void mask_free(Mask *mask)
{
    g_ptr_array_unref(mask->dropped);
    g_regex_unref(mask->blanked);
    g_hash_table_unref(mask->kept);
    g_hash_table_unref(mask->texts);
    g_hash_table_unref(mask->jsons);
    g_hash_table_unref(mask->exact_jsons);
    g_free(mask);
}

void mask_set_move(Mask *mask, const FolderMove *move)
{
    mask->move = move;
}

void mask_add_time(Mask *mask, gint64 seconds)
{
    mask->earliest_s = MIN(mask->earliest_s, seconds - YEAR_S);
    mask->latest_s = MAX(mask->latest_s, seconds + YEAR_S);
}

const char *mask_intern(Mask *mask, const char *text)
{
    text = text ? text : "";
    char *kept = g_hash_table_lookup(mask->kept, text);
    if (!kept) {
        kept = g_strdup(text);
        g_hash_table_add(mask->kept, kept);
    }
    return kept;
}

const char *mask_join_lines(Mask *mask, GPtrArray *lines)
{
    g_ptr_array_sort(lines, array_compare_texts);
    g_ptr_array_add(lines, NULL);
    g_autofree char *text = g_strjoinv("\n", (char **)lines->pdata);
    return mask_intern(mask, text);
}

/* Takes `replaced`, which is NULL if a pattern ran out of room on the text. */
static void replace(char **text, char *replaced)
{
    if (!replaced)
        return;
    g_free(*text);
    *text = replaced;
}

static char *drop_varying(const Mask *mask, const char *text)
{
    char *masked = g_strdup(text);
    ARRAY_EACH (const GRegex, regex, mask->dropped)
        replace(&masked, g_regex_replace_literal(regex, masked, -1, 0, "", 0, NULL));
    if (mask->move)
        replace(&masked, folder_move_mask(mask->move, masked));
    return masked;
}

static gboolean append_blank(const GMatchInfo *match, GString *out, gpointer data)
{
    const Mask *mask = data;
    g_autofree char *found = g_match_info_fetch(match, 0);
    g_autofree char *digits = g_match_info_fetch(match, 1);
    gint64 seconds = digits && *digits ? g_ascii_strtoll(digits, NULL, 10) : mask->latest_s;
    g_string_append(out, seconds >= mask->earliest_s && seconds <= mask->latest_s ? BLANK : found);
    return FALSE;
}

static const char *remember(Mask *mask, GHashTable *table, const char *text, const char *masked)
{
    g_hash_table_insert(table, (char *)mask_intern(mask, text), (char *)masked);
    return masked;
}

const char *mask_text(Mask *mask, const char *text)
{
    const char *known = g_hash_table_lookup(mask->texts, text);
    if (known)
        return known;
    g_autofree char *masked = drop_varying(mask, text);
    replace(&masked,
            g_regex_replace_eval(mask->blanked, masked, -1, 0, 0, append_blank, mask, NULL));
    return remember(mask, mask->texts, text, mask_intern(mask, g_strstrip(masked)));
}

static int by_key(gconstpointer left, gconstpointer right)
{
    return g_strcmp0((*(cJSON *const *)left)->string, (*(cJSON *const *)right)->string);
}

static void sort_keys(cJSON *value)
{
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    while (value->child)
        g_ptr_array_add(children, cJSON_DetachItemViaPointer(value, value->child));
    if (cJSON_IsObject(value))
        g_ptr_array_sort(children, by_key);
    ARRAY_EACH (cJSON, child, children) {
        sort_keys(child);
        cJSON_AddItemToArray(value, child); /* which leaves its key alone */
    }
}

static char *sort_json(const char *text)
{
    g_autoptr(cJSON) value = json_parse(text, strlen(text));
    if (!value)
        return g_strdup(text);
    sort_keys(value);
    return json_print(value);
}

const char *mask_json(Mask *mask, const char *text)
{
    const char *known = g_hash_table_lookup(mask->jsons, text);
    if (known)
        return known;
    g_autofree char *sorted = sort_json(text);
    return remember(mask, mask->jsons, text, mask_text(mask, sorted));
}

const char *mask_exact_json(Mask *mask, const char *text)
{
    const char *known = g_hash_table_lookup(mask->exact_jsons, text);
    if (known)
        return known;
    g_autofree char *sorted = sort_json(text);
    g_autofree char *masked = drop_varying(mask, sorted);
    return remember(mask, mask->exact_jsons, text, mask_intern(mask, masked));
}
