#include "wire/outline.h"

#include <string.h>

/* A value and where its bytes are, counted from the start of its parent. */
typedef struct {
    size_t offset;
    size_t len;
    cJSON *node;
    GArray *parts; /* of Piece; NULL if it was parsed whole */
} Piece;

struct Outline {
    GBytes *text;
    Piece root;
};

/* A piece of the last text, which may be NULL, and its bytes. */
typedef struct {
    Piece *piece;
    const char *start;
} Earlier;

static void clear_parts(gpointer data)
{
    g_clear_pointer(&((Piece *)data)->parts, g_array_unref);
}

static void clear_piece(Piece *piece)
{
    clear_parts(piece);
    g_clear_pointer(&piece->node, cJSON_Delete);
}

Outline *outline_new(void)
{
    return g_new0(Outline, 1);
}

void outline_free(Outline *outline)
{
    clear_piece(&outline->root);
    g_bytes_unref(outline->text);
    g_free(outline);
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

const char *outline_skip(const char *at, const char *end)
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
    if (!parent.piece || !parent.piece->parts || index >= parent.piece->parts->len)
        return (Earlier){0};
    Piece *part = &g_array_index(parent.piece->parts, Piece, index);
    return (Earlier){part, parent.start + part->offset};
}

/* A number that begins with the same bytes may go on, so only what closes itself can repeat. */
static gboolean repeats(Earlier earlier, const char *at, const char *end)
{
    return earlier.piece && !cJSON_IsNumber(earlier.piece->node) &&
           earlier.piece->len <= (size_t)(end - at) &&
           memcmp(earlier.start, at, earlier.piece->len) == 0;
}

static gboolean read_container(const char *start, const char *end, Earlier earlier, Piece *piece);

static gboolean read_part(const char *at, const char *end, Earlier parent, Piece *container,
                          Piece *part)
{
    Earlier earlier = earlier_part(parent, container->parts->len);
    if (repeats(earlier, at, end)) {
        part->len = earlier.piece->len;
        part->node = cJSON_DetachItemViaPointer(parent.piece->node, earlier.piece->node);
        part->parts = g_steal_pointer(&earlier.piece->parts);
        return TRUE;
    }
    if (cJSON_IsObject(container->node) && at < end && *at == '[')
        return read_container(at, end, earlier, part);
    if (at < end && *at == '\xef')
        return FALSE; /* a byte order mark, which only a whole text may start with */
    part->len = outline_skip(at, end) - at;
    part->node = json_parse(at, part->len);
    return part->node != NULL;
}

static cJSON *read_key(const char **at, const char *end)
{
    const char *start = *at;
    if (start == end || *start != '"')
        return NULL;
    *at = outline_skip(start, end);
    g_autoptr(cJSON) key = json_parse(start, *at - start);
    return key && skip_mark(at, end, ':') ? g_steal_pointer(&key) : NULL;
}

/* Whether or not it succeeds, `piece` is the caller's to clear. */
static gboolean read_container(const char *start, const char *end, Earlier earlier, Piece *piece)
{
    gboolean object = *start == '{';
    char closer = object ? '}' : ']';
    piece->node = object ? cJSON_CreateObject() : cJSON_CreateArray();
    piece->parts = g_array_new(FALSE, FALSE, sizeof(Piece));
    g_array_set_clear_func(piece->parts, clear_parts);
    const char *at = start + 1;
    skip_space(&at, end);
    for (gboolean more = at == end || *at != closer; more; more = skip_mark(&at, end, ',')) {
        g_autoptr(cJSON) key = object ? read_key(&at, end) : NULL;
        Piece part = {.offset = at - start};
        if ((object && !key) || !read_part(at, end, earlier, piece, &part)) {
            clear_piece(&part);
            return FALSE;
        }
        if (object)
            cJSON_AddItemToObject(piece->node, key->valuestring, part.node);
        else
            cJSON_AddItemToArray(piece->node, part.node);
        g_array_append_val(piece->parts, part);
        at += part.len;
    }
    piece->len = at + 1 - start;
    return at < end && *at == closer;
}

static gboolean read_root(Outline *outline, const char *text, size_t len, Piece *root)
{
    const char *end = text + len;
    const char *at = len >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
    skip_space(&at, end);
    root->offset = at - text;
    Earlier earlier = {0};
    if (outline->root.node)
        earlier = (Earlier){&outline->root, (const char *)g_bytes_get_data(outline->text, NULL) +
                                                outline->root.offset};
    if (at == end || *at != '{' || !read_container(at, end, earlier, root))
        return FALSE;
    at += root->len;
    skip_space(&at, end);
    return at == end;
}

cJSON *outline_parse(Outline *outline, GBytes *text)
{
    gsize len = 0;
    const char *data = g_bytes_get_data(text, &len);
    Piece root = {0};
    if (len == 0 || !read_root(outline, data, len, &root))
        clear_piece(&root);
    clear_piece(&outline->root);
    outline->root = root;
    g_bytes_ref(text);
    g_bytes_unref(outline->text);
    outline->text = text;
    return root.node;
}
