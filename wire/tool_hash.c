#include "wire/tool_hash.h"

#include "base/array.h"
#include "base/text.h"

/* The lists `enum` and `required` of a JSON Schema are sets, which a harness may fill in another
 * order each time that it starts. */
static void append_definition(GString *out, const cJSON *value)
{
    if (value && value->string)
        json_append_text(out, value->string, strlen(value->string));
    if (!value || !value->child) {
        json_append(out, value);
        return;
    }
    g_string_append_c(out, cJSON_IsArray(value) ? '[' : '{');
    if (cJSON_IsArray(value) &&
        text_index((const char *const[]){"enum", "required", NULL}, value->string) >= 0) {
        g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
        JSON_EACH (item, value)
            g_ptr_array_add(items, json_print(item));
        g_ptr_array_sort(items, array_compare_texts);
        ARRAY_EACH (const char, item, items)
            g_string_append_c(g_string_append(out, item), ',');
    } else {
        JSON_EACH (child, value) {
            append_definition(out, child);
            g_string_append_c(out, ',');
        }
    }
    g_string_append_c(out, ')');
}

char *tool_hash(const WireTool *tool)
{
    if (tool->sha256)
        return g_strdup(tool->sha256);
    g_autoptr(GString) definition = g_string_new(NULL);
    append_definition(definition, tool->definition);
    return text_sha256(definition->str, definition->len);
}
