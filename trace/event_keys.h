/* Which JSON key each member of an Event stands for. The reader and the writer in event_json.c
 * both follow these tables, and keys are written in the order of their table. Private to trace/. */
#pragma once

#include "trace/event.h"

typedef enum {
    KEY_TEXT,
    KEY_TEXTS,
    KEY_FLAG,
    KEY_MAYBE,
    KEY_NONZERO, /* a gint64, with 0 for none */
    KEY_COUNT,   /* a gint64 that is always there */
    KEY_INT,
    KEY_REAL,
    KEY_WORD,
    KEY_JSON,
    KEY_OBJECT,         /* a struct that starts with `stored` */
    KEY_OBJECT_OR_NULL, /* the same, but written as null when it is empty */
    KEY_LIST,
} EventKeyType;

typedef struct EventKey {
    const char *name; /* NULL ends a table */
    EventKeyType type;
    size_t offset;
    size_t size;
    /* Whether an empty member is written all the same: as null, or as an empty list or object. It
     * is given the struct that `offset` counts from. NULL for never. */
    gboolean (*required)(const void *owner);
    const char *const *words;
    size_t word_offset;
    const struct EventKey *keys; /* of an object, or of a list's items */
    size_t item_size;
} EventKey;

/* Every kind has these two tables, before and after its own, which may give a key another place. */
extern const EventKey event_leading_keys[];
extern const EventKey event_trailing_keys[];
/* Indexed by EventKind. */
extern const EventKey *const event_keys_of_kind[];
