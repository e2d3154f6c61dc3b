#include "wire/json_cache.h"

#include <string.h>

/* A value and where its bytes are, counted from the start of its parent. */
typedef struct {
    size_t offset;
    size_t len;
    cJSON *node;
    GArray *parts; /* of Span; NULL if it was parsed whole */
} Span;

struct JsonCache {
    GBytes *text;
    Span root;
};

/* A span of the last text, which may be NULL, and its bytes. */
typedef struct {
    Span *span;
    const char *start;
} Earlier;

static void clear_parts(gpointer data)
{
    g_clear_pointer(&((Span *)data)->parts, g_array_unref);
}

static void clear_span(Span *span)
{
    clear_parts(span);
    g_clear_pointer(&span->node, cJSON_Delete);
}

JsonCache *json_cache_new(void)
{
    return g_new0(JsonCache, 1);
}

void json_cache_free(JsonCache *cache)
{
    clear_span(&cache->root);
    g_bytes_unref(cache->text);
    g_free(cache);
}

static const char *skip_string(const char *opening, const char *end)
{
    for (const char *at = opening + 1; (at = memchr(at, '"', end - at)); at++) {
        const char *escapes = at;
        while (escapes[-1] == '\\')
            escapes--;
        if ((at - escapes) % 2 == 0)
            return at + 1;
    }
    return end;
}

const char *json_cache_skip_value(const char *at, const char *end)
{
    for (size_t depth = 0; at < end;) {
        gboolean closes = *at == '}' || *at == ']';
        if (depth == 0 && (closes || *at == ','))
            return at;
        gboolean ends_value = closes || *at == '"';
        depth += (*at == '{' || *at == '[') - closes;
        at = *at == '"' ? skip_string(at, end) : at + 1;
        if (depth == 0 && ends_value)
            return at;
    }
    return end;
}

static void skip_space(const char **at, const char *end)
{
    while (*at < end && g_ascii_isspace(**at))
        (*at)++;
}

/* Moves past `mark`, and the space around it. */
static gboolean skip_mark(const char **at, const char *end, char mark)
{
    skip_space(at, end);
    if (*at == end || **at != mark)
        return FALSE;
    (*at)++;
    skip_space(at, end);
    return TRUE;
}

static Earlier earlier_part(Earlier parent, guint index)
{
    if (!parent.span || !parent.span->parts || index >= parent.span->parts->len)
        return (Earlier){0};
    Span *part = &g_array_index(parent.span->parts, Span, index);
    return (Earlier){part, parent.start + part->offset};
}

/* A number that begins with the same bytes may go on, so only what closes itself can repeat. */
static gboolean repeats(Earlier earlier, const char *at, const char *end)
{
    return earlier.span && !cJSON_IsNumber(earlier.span->node) &&
           earlier.span->len <= (size_t)(end - at) &&
           memcmp(earlier.start, at, earlier.span->len) == 0;
}

static gboolean read_container(const char *start, const char *end, Earlier earlier, Span *span);

static gboolean read_part(const char *at, const char *end, Earlier parent, Span *container,
                          Span *part)
{
    Earlier earlier = earlier_part(parent, container->parts->len);
    if (repeats(earlier, at, end)) {
        part->len = earlier.span->len;
        part->node = cJSON_DetachItemViaPointer(parent.span->node, earlier.span->node);
        part->parts = g_steal_pointer(&earlier.span->parts);
        return TRUE;
    }
    if (cJSON_IsObject(container->node) && at < end && *at == '[')
        return read_container(at, end, earlier, part);
    if (at < end && *at == '\xef')
        return FALSE; /* a byte order mark, which only a whole text may start with */
    part->len = json_cache_skip_value(at, end) - at;
    part->node = json_parse(at, part->len);
    return part->node != NULL;
}

static cJSON *read_key(const char **at, const char *end)
{
    const char *start = *at;
    if (start == end || *start != '"')
        return NULL;
    *at = json_cache_skip_value(start, end);
    g_autoptr(cJSON) key = json_parse(start, *at - start);
    return key && skip_mark(at, end, ':') ? g_steal_pointer(&key) : NULL;
}

/* Whether or not it succeeds, `span` is the caller's to clear. */
static gboolean read_container(const char *start, const char *end, Earlier earlier, Span *span)
{
    gboolean object = *start == '{';
    char closer = object ? '}' : ']';
    span->node = object ? cJSON_CreateObject() : cJSON_CreateArray();
    span->parts = g_array_new(FALSE, FALSE, sizeof(Span));
    g_array_set_clear_func(span->parts, clear_parts);
    const char *at = start + 1;
    skip_space(&at, end);
    for (gboolean more = at == end || *at != closer; more; more = skip_mark(&at, end, ',')) {
        g_autoptr(cJSON) key = object ? read_key(&at, end) : NULL;
        Span part = {.offset = at - start};
        if ((object && !key) || !read_part(at, end, earlier, span, &part)) {
            clear_span(&part);
            return FALSE;
        }
        if (object)
            cJSON_AddItemToObject(span->node, key->valuestring, part.node);
        else
            cJSON_AddItemToArray(span->node, part.node);
        g_array_append_val(span->parts, part);
        at += part.len;
    }
    span->len = at + 1 - start;
    return at < end && *at == closer;
}

static gboolean read_root(JsonCache *cache, const char *text, size_t len, Span *root)
{
    const char *end = text + len;
    const char *at = len >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
    skip_space(&at, end);
    root->offset = at - text;
    Earlier earlier = {0};
    if (cache->root.node)
        earlier = (Earlier){&cache->root,
                            (const char *)g_bytes_get_data(cache->text, NULL) + cache->root.offset};
    if (at == end || *at != '{' || !read_container(at, end, earlier, root))
        return FALSE;
    at += root->len;
    skip_space(&at, end);
    return at == end;
}

cJSON *json_cache_parse(JsonCache *cache, GBytes *text)
{
    gsize len = 0;
    const char *data = g_bytes_get_data(text, &len);
    Span root = {0};
    if (len == 0 || !read_root(cache, data, len, &root))
        clear_span(&root);
    clear_span(&cache->root);
    cache->root = root;
    g_bytes_ref(text);
    g_bytes_unref(cache->text);
    cache->text = text;
    return root.node;
}
