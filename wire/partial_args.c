#include "wire/partial_args.h"

#include <string.h>

#define MAX_DEPTH 64

/* Reads `.key` or `['key']` (RFC 9535, section 2.5.1), and moves past it. NULL for anything else.
 */
static char *read_key(const char **path)
{
    const char *at = *path;
    if (*at == '.') {
        size_t len = strcspn(at + 1, ".[");
        *path = at + 1 + len;
        return g_strndup(at + 1, len);
    }
    if (*at != '[' || (at[1] != '\'' && at[1] != '"'))
        return NULL;
    char quote = at[1];
    g_autoptr(GString) key = g_string_new(NULL);
    for (at += 2; *at && *at != quote; at++) {
        at += *at == '\\' && at[1];
        g_string_append_c(key, *at);
    }
    if (!*at || at[1] != ']')
        return NULL;
    *path = at + 2;
    return g_strdup(key->str);
}

static gboolean starts_with_index(const char *path)
{
    return *path == '[' && g_ascii_isdigit(path[1]);
}

/* Elements come in order, so an index past the end is the next one. */
static gboolean place(cJSON *parent, const char *path, const cJSON *value, int depth)
{
    g_autofree char *key = NULL;
    cJSON *child = NULL;
    if (cJSON_IsArray(parent) && starts_with_index(path)) {
        char *end = NULL;
        gint64 index = g_ascii_strtoll(path + 1, &end, 10);
        if (*end != ']')
            return FALSE;
        child = cJSON_GetArrayItem(parent, (int)MIN(index, G_MAXINT));
        path = end + 1;
    } else if (cJSON_IsObject(parent) && (key = read_key(&path))) {
        child = json_member(parent, key);
    } else {
        return FALSE;
    }
    if (*path && child)
        return place(child, path, value, depth + 1);
    g_autoptr(cJSON) made = NULL;
    if (*path)
        made = starts_with_index(path) ? cJSON_CreateArray() : cJSON_CreateObject();
    else
        made = json_copy(value);
    if (*path && (depth >= MAX_DEPTH || !place(made, path, value, depth + 1)))
        return FALSE;
    if (key)
        json_set(parent, key, g_steal_pointer(&made));
    else if (child)
        cJSON_ReplaceItemViaPointer(parent, child, g_steal_pointer(&made));
    else
        cJSON_AddItemToArray(parent, g_steal_pointer(&made));
    return TRUE;
}

static void set_at(cJSON *arguments, const char *path, const cJSON *value)
{
    if (*path != '$' || !place(arguments, path + 1, value, 0))
        json_set(arguments, path, json_copy(value));
}

static void text_free(gpointer text)
{
    g_string_free(text, TRUE);
}

char *partial_args_join(const cJSON *pieces)
{
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, text_free);
    JSON_EACH (piece, pieces) {
        const char *path = json_text(piece, "jsonPath");
        const char *text = json_text(piece, "stringValue");
        GString *earlier = path && text ? g_hash_table_lookup(texts, path) : NULL;
        if (earlier)
            g_string_append(earlier, text);
        else if (path && text)
            g_hash_table_insert(texts, (char *)path, g_string_new(text));
    }
    g_autoptr(cJSON) arguments = cJSON_CreateObject();
    JSON_EACH (piece, pieces) {
        const char *path = json_text(piece, "jsonPath");
        const GString *text = path ? g_hash_table_lookup(texts, path) : NULL;
        g_autoptr(cJSON) made = text ? cJSON_CreateString(text->str) : NULL;
        if (!made && json_member(piece, "nullValue"))
            made = cJSON_CreateNull();
        const cJSON *value = made ? made : json_member(piece, "numberValue");
        value = value ? value : json_member(piece, "boolValue");
        if (path && value) {
            set_at(arguments, path, value);
            g_hash_table_remove(texts, path);
        }
    }
    return json_print(arguments);
}
