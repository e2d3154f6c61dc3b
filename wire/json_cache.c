#include "wire/json_cache.h"

#include <string.h>

#include "base/delta.h"

#define MAX_MEMBERS 64

/* A value and where its bytes are, counted from the start of its parent. */
typedef struct {
    size_t offset;
    size_t len;
    cJSON *node;
    GArray *parts;           /* of Span; NULL if it was parsed whole */
    gboolean is_taken_apart; /* the next text may have some of its parts */
} Span;

struct JsonCache {
    Span root;
};

typedef struct {
    const char *start;
    const char *end;
    const GArray *copies;
} Text;

/* A span of the last text, which may be NULL, and its offset there. */
typedef struct {
    Span *span;
    size_t offset;
    gboolean is_root; /* even if there is no span */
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

static int compare_with_span(const void *offset, const void *span)
{
    size_t wanted = *(const size_t *)offset;
    return (wanted > ((const Span *)span)->offset) - (wanted < ((const Span *)span)->offset);
}

/* The part of `parent` that the text repeats at `at`, or NULL. A number that begins with the same
 * bytes may go on, so only what closes itself can repeat. */
static Span *find_repeated(const Text *text, const char *at, Earlier parent)
{
    size_t offset = at - text->start;
    const GArray *parts = parent.span ? parent.span->parts : NULL;
    const Copy *copy = parts && parts->len ? delta_copy_from(text->copies, offset) : NULL;
    if (!copy || copy->to > offset)
        return NULL;
    size_t wanted = offset - copy->to + copy->from - parent.offset;
    Span *part = bsearch(&wanted, parts->data, parts->len, sizeof(Span), compare_with_span);
    gboolean repeats = part && part->node && !part->is_taken_apart && !cJSON_IsNumber(part->node) &&
                       offset + part->len <= copy->to + copy->len;
    return repeats ? part : NULL;
}

/* Only the first members are tried, so that an object with very many takes linear time. */
static Earlier earlier_member(Earlier object, const char *key)
{
    const GArray *parts = object.span ? object.span->parts : NULL;
    for (guint i = 0; parts && i < MIN(parts->len, MAX_MEMBERS); i++) {
        Span *part = &g_array_index(parts, Span, i);
        if (!part->parts || strcmp(part->node->string, key) != 0)
            continue;
        part->is_taken_apart = TRUE;
        return (Earlier){part, object.offset + part->offset, FALSE};
    }
    return (Earlier){0};
}

static gboolean read_container(const Text *text, const char *start, Earlier earlier, Span *span);

/* `key` is NULL for an element. */
static gboolean read_part(const Text *text, const char *at, const char *key, Earlier parent,
                          Span *part)
{
    Span *earlier = find_repeated(text, at, parent);
    if (earlier) {
        part->len = earlier->len;
        part->node = cJSON_DetachItemViaPointer(parent.span->node, g_steal_pointer(&earlier->node));
        part->parts = g_steal_pointer(&earlier->parts);
        return TRUE;
    }
    if (key && at < text->end && (*at == '[' || (*at == '{' && parent.is_root)))
        return read_container(text, at, earlier_member(parent, key), part);
    if (at < text->end && *at == '\xef')
        return FALSE; /* a byte order mark, which only a whole text may start with */
    part->len = json_cache_skip_value(at, text->end) - at;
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
static gboolean read_container(const Text *text, const char *start, Earlier earlier, Span *span)
{
    const char *end = text->end;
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
        if ((object && !key) || !read_part(text, at, cJSON_GetStringValue(key), earlier, &part)) {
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

static gboolean read_root(JsonCache *cache, const Text *text, Span *root)
{
    const char *at = text->start;
    if (text->end - at >= 3 && memcmp(at, "\xef\xbb\xbf", 3) == 0)
        at += 3;
    skip_space(&at, text->end);
    root->offset = at - text->start;
    Earlier earlier = {&cache->root, cache->root.offset, TRUE};
    if (at == text->end || *at != '{' || !read_container(text, at, earlier, root))
        return FALSE;
    at += root->len;
    skip_space(&at, text->end);
    return at == text->end;
}

cJSON *json_cache_parse(JsonCache *cache, Slice text, const GArray *copies)
{
    Span root = {0};
    if (!read_root(cache, &(Text){text.data, text.data + text.len, copies}, &root))
        clear_span(&root);
    clear_span(&cache->root);
    cache->root = root;
    return root.node;
}
