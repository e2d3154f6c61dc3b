/* The reader and the writer both follow the tables of trace/event_keys.c. */
#include "trace/event.h"

#include <string.h>

#include "base/array.h"
#include "trace/event_keys.h"

struct EventStorage {
    Event event;
    Event as_read; /* shows the writer what has been changed since */
    cJSON *json;
    GPtrArray *lists; /* of GPtrArray; NULL until there is one */
};

#define AT(type, base, offset) (*(type *)(void *)((char *)(base) + (offset))) /* NOLINT */

/* As json_member, which is slower where most of the keys that are tried are missing. */
static const cJSON *find_member(const cJSON *object, const char *name)
{
    for (const cJSON *member = object->child; member; member = member->next) {
        if (member->string && member->string[0] == name[0] && strcmp(member->string, name) == 0)
            return member;
    }
    return NULL;
}

/* 0 for NULL, and for a word that is not among them. */
static int find_word(const char *const *words, const char *word)
{
    for (int i = 0; word && words[i]; i++) {
        if (words[i][0] == word[0] && strcmp(words[i], word) == 0)
            return i;
    }
    return 0;
}

static GPtrArray *new_list(struct EventStorage *storage, GDestroyNotify free_item)
{
    if (!storage->lists)
        storage->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    GPtrArray *list = g_ptr_array_new_with_free_func(free_item);
    g_ptr_array_add(storage->lists, list);
    return list;
}

/* One string counts as a list of one. */
static const char *const *read_texts(struct EventStorage *storage, const cJSON *value)
{
    if (!cJSON_IsArray(value) && !cJSON_IsString(value))
        return NULL;
    GPtrArray *texts = new_list(storage, NULL);
    if (cJSON_IsString(value))
        g_ptr_array_add(texts, value->valuestring);
    JSON_EACH (item, value) {
        if (cJSON_IsString(item))
            g_ptr_array_add(texts, item->valuestring);
    }
    g_ptr_array_add(texts, NULL);
    return (const char *const *)texts->pdata;
}

static void read_keys(struct EventStorage *storage, const EventKey *keys, const cJSON *object,
                      void *owner);

static GPtrArray *read_list(struct EventStorage *storage, const EventKey *key, const cJSON *value)
{
    if (!cJSON_IsArray(value))
        return NULL;
    GPtrArray *list = new_list(storage, g_free);
    JSON_EACH (entry, value) {
        void *item = g_malloc0(key->item_size);
        read_keys(storage, key->keys, entry, item);
        g_ptr_array_add(list, item);
    }
    return list;
}

static void read_keys(struct EventStorage *storage, const EventKey *keys, const cJSON *object,
                      void *owner)
{
    for (const EventKey *key = keys; key->name; key++) {
        const cJSON *value = find_member(object, key->name);
        void *member = (char *)owner + key->offset;
        if (!value)
            continue;
        switch (key->type) {
        case KEY_TEXT:
            *(const char **)member = cJSON_GetStringValue(value);
            break;
        case KEY_TEXTS:
            *(const char *const **)member = read_texts(storage, value);
            break;
        case KEY_FLAG:
            *(gboolean *)member = cJSON_IsTrue(value);
            break;
        case KEY_MAYBE:
            *(Maybe *)member = json_maybe(value, "");
            break;
        case KEY_NONZERO:
        case KEY_COUNT:
            *(gint64 *)member = json_int(value, "", 0);
            break;
        case KEY_INT:
            ((EventInt *)member)->known = cJSON_IsNumber(value);
            ((EventInt *)member)->value = json_int(value, "", 0);
            break;
        case KEY_REAL:
            ((EventReal *)member)->known = cJSON_IsNumber(value);
            ((EventReal *)member)->value = cJSON_IsNumber(value) ? value->valuedouble : 0;
            break;
        case KEY_WORD: {
            const char *word = cJSON_GetStringValue(value);
            AT(const char *, owner, key->word_offset) = word;
            *(int *)member = find_word(key->words, word);
            break;
        }
        case KEY_JSON:
            *(const cJSON **)member = value;
            break;
        case KEY_OBJECT:
        case KEY_OBJECT_OR_NULL:
            *(const cJSON **)member = cJSON_IsObject(value) ? value : NULL;
            read_keys(storage, key->keys, value, member);
            break;
        case KEY_LIST:
            *(GPtrArray **)member = read_list(storage, key, value);
            break;
        }
    }
}

Event *event_from_json(cJSON *json)
{
    if (!json)
        return NULL;
    struct EventStorage *storage = g_new(struct EventStorage, 1);
    Event *event = memset(&storage->event, 0, sizeof *event);
    storage->lists = NULL;
    event->stored = storage->json = json;
    event->storage = storage;
    read_keys(storage, event_leading_keys, json, event);
    read_keys(storage, event_keys_of_kind[event->kind], json, event);
    read_keys(storage, event_trailing_keys, json, event);
    memcpy(&storage->as_read, event, sizeof *event);
    return event;
}

void event_free(Event *event)
{
    if (!event)
        return;
    struct EventStorage *storage = event->storage;
    if (storage->lists)
        g_ptr_array_unref(storage->lists);
    cJSON_Delete(storage->json);
    g_free(storage);
}

static gboolean is_empty(const EventKey *key, const void *owner)
{
    const void *member = (const char *)owner + key->offset;
    switch (key->type) {
    case KEY_FLAG:
    case KEY_MAYBE:
    case KEY_INT:
    case KEY_REAL:
        return !*(const int *)member;
    case KEY_NONZERO:
    case KEY_COUNT:
        return !*(const gint64 *)member;
    case KEY_WORD:
        return !*(const int *)member && !AT(const char *, owner, key->word_offset);
    case KEY_OBJECT:
    case KEY_OBJECT_OR_NULL:
        for (const EventKey *inner = key->keys; inner->name; inner++) {
            if (!is_empty(inner, member))
                return FALSE;
        }
        break;
    case KEY_TEXT:
    case KEY_TEXTS:
    case KEY_JSON:
    case KEY_LIST:
        break;
    }
    return !*(const void *const *)member;
}

static void write_keys(cJSON *object, const EventKey *keys, const void *owner,
                       gboolean with_required);

static void write_key(cJSON *object, const EventKey *key, const void *owner)
{
    const void *member = (const char *)owner + key->offset;
    gboolean empty = is_empty(key, owner);
    switch (key->type) {
    case KEY_TEXT:
        json_set_text(object, key->name, *(const char *const *)member);
        return;
    case KEY_TEXTS:
        json_set_strv(object, key->name, *(const char *const *const *)member);
        return;
    case KEY_FLAG:
        json_set_bool(object, key->name, !empty);
        return;
    case KEY_MAYBE:
        json_set_maybe(object, key->name, *(const Maybe *)member);
        return;
    case KEY_NONZERO:
    case KEY_COUNT:
        if (empty && key->type == KEY_NONZERO)
            break;
        json_set_int(object, key->name, *(const gint64 *)member);
        return;
    case KEY_INT:
        if (empty)
            break;
        json_set_int(object, key->name, ((const EventInt *)member)->value);
        return;
    case KEY_REAL:
        if (empty)
            break;
        json_set(object, key->name, cJSON_CreateNumber(((const EventReal *)member)->value));
        return;
    case KEY_WORD: {
        const char *known = key->words[*(const int *)member];
        const char *other = *(const int *)member ? NULL : AT(const char *, owner, key->word_offset);
        json_set_text(object, key->name, other || !*known ? other : known);
        return;
    }
    case KEY_JSON:
        json_set(object, key->name, json_copy(*(const cJSON *const *)member));
        return;
    case KEY_OBJECT:
    case KEY_OBJECT_OR_NULL: {
        if (empty && key->type == KEY_OBJECT_OR_NULL)
            break;
        const cJSON *stored = *(const cJSON *const *)member;
        cJSON *inner = stored ? json_copy(stored) : cJSON_CreateObject();
        write_keys(inner, key->keys, member, !stored);
        json_set(object, key->name, inner);
        return;
    }
    case KEY_LIST: {
        cJSON *entries = cJSON_CreateArray();
        const GPtrArray *list = *(GPtrArray *const *)member;
        ARRAY_EACH (const void, item, list)
            write_keys(json_push_object(entries), key->keys, item, TRUE);
        json_set(object, key->name, entries);
        return;
    }
    }
    json_set(object, key->name, NULL);
}

static void write_keys(cJSON *object, const EventKey *keys, const void *owner,
                       gboolean with_required)
{
    for (const EventKey *key = keys; key->name; key++) {
        if (!is_empty(key, owner) || (with_required && key->required && key->required(owner)))
            write_key(object, key, owner);
    }
}

static void write_changes(cJSON *json, const EventKey *keys, const Event *event)
{
    const Event *as_read = &event->storage->as_read;
    for (const EventKey *key = keys; key->name; key++) {
        gboolean same_word =
            key->type != KEY_WORD || AT(const char *, event, key->word_offset) ==
                                         AT(const char *, as_read, key->word_offset);
        if (same_word && memcmp((const char *)event + key->offset,
                                (const char *)as_read + key->offset, key->size) == 0)
            continue;
        if (!is_empty(key, event) || (key->required && key->required(event)))
            write_key(json, key, event);
        else
            cJSON_DeleteItemFromObjectCaseSensitive(json, key->name);
    }
}

cJSON *event_to_json(const Event *event)
{
    const EventKey *const tables[] = {event_leading_keys, event_keys_of_kind[event->kind],
                                      event_trailing_keys};
    gboolean was_read = event->storage && cJSON_IsObject(event->stored);
    cJSON *json = was_read ? json_copy(event->stored) : cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (was_read)
            write_changes(json, tables[i], event);
        else
            write_keys(json, tables[i], event, TRUE);
    }
    return json;
}

Event *event_copy(const Event *event)
{
    return event ? event_from_json(event_to_json(event)) : NULL;
}
