#include "policy/dotted_path.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "scenario/template.h"

char *dotted_path_text(const cJSON *value)
{
    if (!value || cJSON_IsNull(value))
        return NULL;
    return cJSON_IsString(value) ? g_strdup(value->valuestring) : json_print(value);
}

static int compare_key_lengths(gconstpointer a, gconstpointer b)
{
    const cJSON *const *one = a;
    const cJSON *const *other = b;
    return (int)strlen((*other)->string) - (int)strlen((*one)->string);
}

static gboolean is_picked(const cJSON *member, const char *step, const cJSON *values)
{
    if (strcmp(step, "<folder>") == 0)
        return member->string &&
               text_path_is_within(json_text(values, "workspace"), member->string);
    if (strcmp(step, "<enabled>") == 0)
        return !cJSON_IsFalse(member) && json_maybe(member, "enabled") != MAYBE_FALSE;
    return TRUE;
}

/* Of the borrowed cJSON that one step leads to. */
static GPtrArray *take_step(const cJSON *from, const char *step, const cJSON *values)
{
    GPtrArray *members = g_ptr_array_new();
    if (*step == '*' || *step == '<') {
        JSON_EACH (member, from) {
            if (is_picked(member, step, values))
                g_ptr_array_add(members, member);
        }
        if (cJSON_IsObject(from))
            g_ptr_array_sort(members, compare_key_lengths);
        return members;
    }
    g_autofree char *lines = template_expand(step, values);
    g_auto(GStrv) keys = g_strsplit(lines, "\n", -1);
    for (char **key = keys; *key; key++) {
        cJSON *member = cJSON_IsObject(from) ? json_member(from, *key) : json_get(from, *key);
        if (member)
            g_ptr_array_add(members, member);
    }
    return members;
}

static void gather(GStrvBuilder *texts, const cJSON *at, char **steps, const cJSON *values)
{
    if (!*steps || strcmp(*steps, "<key>") == 0) {
        g_autofree char *text = *steps ? g_strdup(at->string) : dotted_path_text(at);
        if (text)
            g_strv_builder_add(texts, text);
        return;
    }
    g_autoptr(GPtrArray) members = take_step(at, *steps, values);
    ARRAY_EACH (const cJSON, member, members)
        gather(texts, member, steps + 1, values);
}

GStrv dotted_path_texts(const cJSON *tree, const char *path, const cJSON *values)
{
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    if (tree)
        gather(texts, tree, steps, values);
    return g_strv_builder_end(texts);
}
