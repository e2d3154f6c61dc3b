/* The shape of a file that users write, as static tables. document.h checks a file against them. */
#pragma once

#include <glib.h>

typedef enum {
    SCHEMA_ANY,     /* any JSON value; plain scalars are typed as in YAML's core schema */
    SCHEMA_TEXT,    /* any scalar, as it was written; one of `choices`, if there are any */
    SCHEMA_PATTERN, /* text that compiles as a regular expression */
    SCHEMA_INT,     /* from `min` to `max` */
    SCHEMA_BOOL,
    SCHEMA_LIST,   /* of `item` */
    SCHEMA_MAP,    /* from any key to `item` */
    SCHEMA_RECORD, /* the keys in `fields` and in those of `item`, if any; no others */
    SCHEMA_EITHER, /* `item`, or `other` where the value has the shape of `other` */
} SchemaKind;

typedef struct Schema Schema;

typedef struct {
    const char *name; /* NULL ends a table */
    const Schema *schema;
    gboolean required;
    const char *about; /* one sentence for users */
} SchemaField;

struct Schema {
    SchemaKind kind;
    const Schema *item;
    const Schema *other;
    const SchemaField *fields;
    const char *const *choices;
    gint64 min;
    gint64 max;
};

/* For use in static tables. */
#define SCHEMA_LIST_OF(schema) (&(const Schema){.kind = SCHEMA_LIST, .item = (schema)})
#define SCHEMA_MAP_OF(schema) (&(const Schema){.kind = SCHEMA_MAP, .item = (schema)})
#define SCHEMA_RECORD_OF(table) (&(const Schema){.kind = SCHEMA_RECORD, .fields = (table)})
#define SCHEMA_CHOICE_OF(words) (&(const Schema){.kind = SCHEMA_TEXT, .choices = (words)})
#define SCHEMA_CHOICE(...) SCHEMA_CHOICE_OF(((const char *const[]){__VA_ARGS__, NULL}))
#define SCHEMA_RANGE(low, high) (&(const Schema){.kind = SCHEMA_INT, .min = (low), .max = (high)})
#define SCHEMA_OR(first, second)                                                                   \
    (&(const Schema){.kind = SCHEMA_EITHER, .item = (first), .other = (second)})

extern const Schema schema_any;
extern const Schema schema_text;
extern const Schema schema_pattern;
extern const Schema schema_bool;
extern const Schema schema_format; /* the versions of the file formats that can be read */
extern const Schema schema_text_list;
extern const Schema schema_text_map;

/* The fields of a record, as borrowed `const SchemaField *`, its own first. */
GPtrArray *schema_fields(const Schema *record);
