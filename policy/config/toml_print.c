/* Tables and lists of tables get headers, and anything within another list is written inline.
 * JSON's strings and numbers are also TOML's. TOML has no null, so a member that is null is left
 * out. */
#include <string.h>

#include "policy/config/formats.h"

static void append_key(GString *out, const char *key)
{
    if (*key && !key[strspn(key, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-")])
        g_string_append(out, key);
    else
        json_append_text(out, key, strlen(key));
}

static void append_inline(GString *out, const cJSON *value)
{
    gboolean is_table = cJSON_IsObject(value);
    if (cJSON_IsRaw(value)) {
        g_string_append_len(out, value->valuestring + 1, strlen(value->valuestring) - 2);
        return;
    }
    if (!is_table && !cJSON_IsArray(value)) {
        json_append(out, value);
        return;
    }
    const char *separator = "";
    g_string_append_c(out, is_table ? '{' : '[');
    JSON_EACH (child, value) {
        if (cJSON_IsNull(child))
            continue;
        g_string_append(out, separator);
        separator = ", ";
        if (is_table) {
            append_key(out, child->string);
            g_string_append(out, " = ");
        }
        append_inline(out, child);
    }
    g_string_append_c(out, is_table ? '}' : ']');
}

static gboolean is_list_of_tables(const cJSON *value)
{
    JSON_EACH (item, value) {
        if (!cJSON_IsObject(item))
            return FALSE;
    }
    return cJSON_IsArray(value) && value->child;
}

static gboolean is_pair(const cJSON *member)
{
    return !cJSON_IsObject(member) && !is_list_of_tables(member) && !cJSON_IsNull(member);
}

/* One that holds only other tables is implied by their headers. */
static gboolean needs_header(const cJSON *table)
{
    JSON_EACH (member, table) {
        if (is_pair(member))
            return TRUE;
    }
    return !table->child;
}

static void append_table(GString *out, const cJSON *table, const char *path)
{
    JSON_EACH (member, table) {
        if (!is_pair(member))
            continue;
        append_key(out, member->string);
        g_string_append(out, " = ");
        append_inline(out, member);
        g_string_append_c(out, '\n');
    }
    JSON_EACH (member, table) {
        g_autoptr(GString) name = g_string_new(path);
        g_string_append(name, *path ? "." : "");
        append_key(name, member->string);
        if (cJSON_IsObject(member)) {
            if (needs_header(member))
                g_string_append_printf(out, "%s[%s]\n", out->len ? "\n" : "", name->str);
            append_table(out, member, name->str);
        }
        JSON_EACH (item, is_list_of_tables(member) ? member : NULL) {
            g_string_append_printf(out, "%s[[%s]]\n", out->len ? "\n" : "", name->str);
            append_table(out, item, name->str);
        }
    }
}

char *config_print_toml(const cJSON *root)
{
    GString *out = g_string_new(NULL);
    append_table(out, cJSON_IsObject(root) ? root : NULL, "");
    return g_string_free(out, FALSE);
}
