#include "viewer/arguments.h"

#include <string.h>

#include "base/unified.h"

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const cJSON *first_text(const cJSON *object, const char *const *keys)
{
    for (; *keys; keys++) {
        if (cJSON_IsString(json_member(object, *keys)))
            return json_member(object, *keys);
    }
    return NULL;
}

static GBytes *as_lines(const cJSON *text)
{
    const char *value = text ? text->valuestring : "";
    char *lines = g_strconcat(value, !*value || g_str_has_suffix(value, "\n") ? "" : "\n", NULL);
    return g_bytes_new_take(lines, strlen(lines));
}

/* Removes from `arguments` what it shows. The texts are excerpts, so the diff's headings, with
 * their names and line numbers, would mislead. */
static void add_edit(Buffer *buffer, cJSON *arguments)
{
    const cJSON *old = first_text(arguments, KEYS("old_string", "oldString", "oldText", "old_str"));
    const cJSON *new = first_text(arguments, KEYS("new_string", "newString", "newText", "new_str"));
    if (!old && first_text(arguments, KEYS("file_path", "filePath", "path")))
        new = first_text(arguments, KEYS("content"));
    if (!new)
        return;
    g_autoptr(GBytes) before = as_lines(old);
    g_autoptr(GBytes) after = as_lines(new);
    g_autofree char *diff = unified_diff("", before, after);
    const char *hunk = strstr(diff, "\n@@");
    if (!hunk)
        return;
    buffer_add_diff(buffer, strchr(hunk + 1, '\n') + 1);
    cJSON_Delete(cJSON_DetachItemViaPointer(arguments, (cJSON *)old));
    cJSON_Delete(cJSON_DetachItemViaPointer(arguments, (cJSON *)new));
}

static gboolean is_patch(const cJSON *value)
{
    const char *text = cJSON_GetStringValue(value);
    return text && (strstr(text, "*** Begin Patch\n") || strstr(text, "\n@@ -"));
}

void arguments_describe(Buffer *buffer, const cJSON *arguments)
{
    if (is_patch(arguments))
        buffer_add_diff(buffer, arguments->valuestring);
    else if (!cJSON_IsObject(arguments))
        buffer_add_json_field(buffer, "input", arguments);
    if (!cJSON_IsObject(arguments))
        return;
    g_autoptr(cJSON) rest = json_copy(arguments);
    add_edit(buffer, rest);
    JSON_EACH (edit, json_member(rest, "edits"))
        add_edit(buffer, edit);
    JSON_EACH (member, arguments) {
        if (is_patch(member) && json_member(rest, member->string)) {
            buffer_add_diff(buffer, member->valuestring);
            cJSON_DeleteItemFromObjectCaseSensitive(rest, member->string);
        }
    }
    buffer_add_json(buffer, rest);
}
