#include "policy/toml.h"

#include <string.h>

#define BARE_KEY G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-"
#define MAX_DEPTH 32

typedef struct {
    const char *at;
    int depth;
} Reader;

static gboolean accept(Reader *reader, const char *token)
{
    reader->at += strspn(reader->at, " \t");
    gboolean found = g_str_has_prefix(reader->at, token);
    reader->at += found ? strlen(token) : 0;
    return found;
}

static void skip_blank(Reader *reader)
{
    for (reader->at += strspn(reader->at, " \t\r\n"); *reader->at == '#';) {
        reader->at += strcspn(reader->at, "\n");
        reader->at += strspn(reader->at, " \t\r\n");
    }
}

/* NULL if no string starts here. */
static char *read_string(Reader *reader)
{
    static const char *const quotes[] = {"\"\"\"", "'''", "\"", "'"};
    for (size_t i = 0; i < G_N_ELEMENTS(quotes); i++) {
        if (!accept(reader, quotes[i]))
            continue;
        gboolean escapes = *quotes[i] == '"';
        const char *start = reader->at;
        while (*reader->at && !g_str_has_prefix(reader->at, quotes[i]))
            reader->at += escapes && reader->at[0] == '\\' && reader->at[1] ? 2 : 1;
        g_autofree char *raw = g_strndup(start, reader->at - start);
        accept(reader, quotes[i]);
        return escapes ? g_strcompress(raw) : g_steal_pointer(&raw);
    }
    return NULL;
}

static char *read_name(Reader *reader)
{
    char *quoted = read_string(reader);
    size_t len = quoted ? 0 : strspn(reader->at, BARE_KEY);
    reader->at += len;
    return len ? g_strndup(reader->at - len, len) : quoted;
}

static cJSON *enter(cJSON *table, const char *name)
{
    if (!cJSON_IsObject(json_member(table, name)))
        json_set(table, name, cJSON_CreateObject());
    return json_member(table, name);
}

/* Reads a dotted key. Returns its last name, and moves `table` down through the others. */
static char *read_key(Reader *reader, cJSON **table)
{
    char *name = read_name(reader);
    for (int depth = 0; name && depth < MAX_DEPTH && accept(reader, "."); depth++) {
        *table = enter(*table, name);
        g_free(name);
        name = read_name(reader);
    }
    return name;
}

static cJSON *read_value(Reader *reader);

static gboolean read_pair(Reader *reader, cJSON *table)
{
    g_autofree char *name = read_key(reader, &table);
    cJSON *value = name && accept(reader, "=") ? read_value(reader) : NULL;
    if (value)
        json_set(table, name, value);
    return value != NULL;
}

static cJSON *read_items(Reader *reader, cJSON *container, const char *closer)
{
    reader->depth++;
    for (skip_blank(reader); reader->depth < MAX_DEPTH && !accept(reader, closer);) {
        if (cJSON_IsArray(container) ? !cJSON_AddItemToArray(container, read_value(reader))
                                     : !read_pair(reader, container))
            break;
        skip_blank(reader);
        accept(reader, ",");
        skip_blank(reader);
    }
    reader->depth--;
    return container;
}

static cJSON *read_value(Reader *reader)
{
    if (accept(reader, "["))
        return read_items(reader, cJSON_CreateArray(), "]");
    if (accept(reader, "{"))
        return read_items(reader, cJSON_CreateObject(), "}");
    g_autofree char *text = read_string(reader);
    size_t len = text ? 0 : strcspn(reader->at, ",]}#\r\n");
    if (len > 0)
        text = g_strchomp(g_strndup(reader->at, len));
    reader->at += len;
    return text ? cJSON_CreateString(text) : NULL;
}

/* The tables of an array of tables are laid over one another. */
static cJSON *read_header(Reader *reader, cJSON *root)
{
    accept(reader, "[");
    g_autofree char *name = read_key(reader, &root);
    return enter(root, name ? name : "");
}

cJSON *toml_parse(const char *text)
{
    cJSON *root = cJSON_CreateObject();
    cJSON *table = root;
    Reader reader = {.at = text};
    accept(&reader, "\xef\xbb\xbf");
    for (skip_blank(&reader); *reader.at; skip_blank(&reader)) {
        if (accept(&reader, "["))
            table = read_header(&reader, root);
        else
            read_pair(&reader, table);
        reader.at += strcspn(reader.at, "\n");
    }
    return root;
}
