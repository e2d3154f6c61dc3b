#include "base/arena.h"

typedef struct {
    void *data;
    GDestroyNotify destroy;
} Owned;

struct Arena {
    GArray *owned;
};

Arena *arena_new(void)
{
    Arena *arena = g_new0(Arena, 1);
    arena->owned = g_array_new(FALSE, FALSE, sizeof(Owned));
    return arena;
}

void arena_free(Arena *arena)
{
    if (!arena)
        return;
    for (guint i = arena->owned->len; i-- > 0;) {
        Owned owned = g_array_index(arena->owned, Owned, i);
        owned.destroy(owned.data);
    }
    g_array_unref(arena->owned);
    g_free(arena);
}

void *arena_keep(Arena *arena, void *data, GDestroyNotify destroy)
{
    Owned owned = {data, destroy};
    g_array_append_val(arena->owned, owned);
    return data;
}

cJSON *arena_keep_json(Arena *arena, cJSON *json)
{
    return arena_keep(arena, json, (GDestroyNotify)cJSON_Delete);
}

void *arena_read(Arena *arena, const cJSON *json, size_t size, ItemReader *read)
{
    if (!json)
        return NULL;
    void *item = arena_keep(arena, g_malloc0(size), g_free);
    read(arena, json, item);
    return item;
}

GPtrArray *arena_read_list(Arena *arena, const cJSON *json, size_t size, ItemReader *read)
{
    GPtrArray *list = arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    JSON_EACH (entry, json)
        g_ptr_array_add(list, arena_read(arena, entry, size, read));
    return list;
}

static void read_named_text(Arena *arena, const cJSON *json, void *item)
{
    *(NamedText *)item = (NamedText){json->string, json->valuestring};
}

GPtrArray *arena_read_map(Arena *arena, const cJSON *json)
{
    return arena_read_list(arena, json, sizeof(NamedText), read_named_text);
}

GStrv arena_read_texts(Arena *arena, const cJSON *json)
{
    return arena_keep(arena, json_strv(json), (GDestroyNotify)g_strfreev);
}
