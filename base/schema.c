#include "base/schema.h"

const Schema schema_any = {.kind = SCHEMA_ANY};
const Schema schema_text = {.kind = SCHEMA_TEXT};
const Schema schema_pattern = {.kind = SCHEMA_PATTERN};
const Schema schema_format = {.kind = SCHEMA_INT, .min = 1, .max = 1};
const Schema schema_bool = {.kind = SCHEMA_BOOL};
const Schema schema_text_list = {.kind = SCHEMA_LIST, .item = &schema_text};
const Schema schema_text_map = {.kind = SCHEMA_MAP, .item = &schema_text};

GPtrArray *schema_fields(const Schema *record)
{
    GPtrArray *fields = g_ptr_array_new();
    for (; record; record = record->item) {
        for (const SchemaField *field = record->fields; field->name; field++)
            g_ptr_array_add(fields, (gpointer)field);
    }
    return fields;
}
