#include "packaging/json_schema.h"

#include "base/array.h"

/* The schemas on the way down to the current one. A schema that holds itself becomes a $ref. */
typedef struct SchemaPath {
    const struct SchemaPath *parent;
    const Schema *schema;
    const char *pointer;
} SchemaPath;

static cJSON *convert(const Schema *schema, const SchemaPath *parent, const char *step);

#define SET_TYPES(out, ...) json_set_strv(out, "type", (const char *const[]){__VA_ARGS__, NULL})

static void add_fields(cJSON *out, const SchemaPath *path)
{
    cJSON *properties = cJSON_AddObjectToObject(out, "properties");
    g_autoptr(GPtrArray) required = g_ptr_array_new();
    g_autoptr(GPtrArray) fields = schema_fields(path->schema);
    ARRAY_EACH (const SchemaField, field, fields) {
        g_autofree char *step = g_strconcat("/properties/", field->name, NULL);
        cJSON *property = convert(field->schema, path, step);
        if (field->about)
            json_set_text(property, "description", field->about);
        json_set(properties, field->name, property);
        if (field->required)
            g_ptr_array_add(required, (gpointer)field->name);
    }
    if (required->len) {
        json_set_text(out, "type", "object");
        g_ptr_array_add(required, NULL);
        json_set_strv(out, "required", (const char *const *)required->pdata);
    } else {
        SET_TYPES(out, "object", "null");
    }
    cJSON_AddFalseToObject(out, "additionalProperties");
}

/* As in the loader, any scalar is text, and a key with nothing after it is an empty collection. */
static void add_rules(cJSON *out, const SchemaPath *path)
{
    const Schema *schema = path->schema;
    switch (schema->kind) {
    case SCHEMA_ANY:
        break;
    case SCHEMA_TEXT:
    case SCHEMA_PATTERN:
        if (schema->choices)
            json_set_strv(out, "enum", schema->choices);
        else
            SET_TYPES(out, "string", "number", "boolean", "null");
        break;
    case SCHEMA_INT:
        json_set_text(out, "type", "integer");
        json_set_int(out, "minimum", schema->min);
        json_set_int(out, "maximum", schema->max);
        break;
    case SCHEMA_BOOL:
        json_set_text(out, "type", "boolean");
        break;
    case SCHEMA_LIST:
        SET_TYPES(out, "array", "null");
        json_set(out, "items", convert(schema->item, path, "/items"));
        break;
    case SCHEMA_MAP:
        SET_TYPES(out, "object", "null");
        json_set(out, "additionalProperties", convert(schema->item, path, "/additionalProperties"));
        break;
    case SCHEMA_RECORD:
        add_fields(out, path);
        break;
    case SCHEMA_EITHER: {
        cJSON *choices = cJSON_AddArrayToObject(out, "anyOf");
        cJSON_AddItemToArray(choices, convert(schema->item, path, "/anyOf/0"));
        cJSON_AddItemToArray(choices, convert(schema->other, path, "/anyOf/1"));
    }
    }
}

static cJSON *convert(const Schema *schema, const SchemaPath *parent, const char *step)
{
    cJSON *out = cJSON_CreateObject();
    g_autofree char *pointer = g_strconcat(parent->pointer, step, NULL);
    for (const SchemaPath *outer = parent; outer; outer = outer->parent) {
        if (outer->schema == schema) {
            json_set_text(out, "$ref", outer->pointer);
            return out;
        }
    }
    add_rules(out, &(SchemaPath){parent, schema, pointer});
    return out;
}

cJSON *json_schema_new(const Schema *schema, const char *title)
{
    cJSON *out = cJSON_CreateObject();
    json_set_text(out, "$schema", "http://json-schema.org/draft-07/schema#");
    json_set_text(out, "title", title);
    add_rules(out, &(SchemaPath){NULL, schema, "#"});
    return out;
}
