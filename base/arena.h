/* Owns the structs and lists that JSON is read into, and frees them together. */
#pragma once

#include "base/json.h"

/* One entry of a map of texts. */
typedef struct {
    const char *name;
    const char *text;
} NamedText;

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* Each takes its argument, and returns it. */
void *arena_keep(Arena *arena, void *data, GDestroyNotify destroy);
cJSON *arena_keep_json(Arena *arena, cJSON *json);

/* Fills the zeroed struct `item` from `json`, whose texts it may borrow. */
typedef void ItemReader(Arena *arena, const cJSON *json, void *item);

/* A struct of `size` bytes, or NULL if `json` is. */
void *arena_read(Arena *arena, const cJSON *json, size_t size, ItemReader *read);

/* These give an empty list if `json` is NULL. */
GPtrArray *arena_read_list(Arena *arena, const cJSON *json, size_t size, ItemReader *read);
GPtrArray *arena_read_map(Arena *arena, const cJSON *json); /* of NamedText */
GStrv arena_read_texts(Arena *arena, const cJSON *json);
